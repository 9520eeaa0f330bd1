//! What the stores that speak HTTP share.

use std::time::Duration;

use ureq::Agent;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};

use super::tls::{self, Mode, Tls, unusable};
use super::{Answer, Fault, StoreUrl, describe};

/// It uses no proxy and follows no redirect, so that a token goes only where the URL says.
pub(super) fn agent(tls: &Tls) -> Answer<Agent> {
    let config = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false);
    Ok(config.tls_config(tls_config(tls)?).build().into())
}

/// The token in a URL, or else in an environment variable.
pub(super) fn token(url: &StoreUrl, variable: &str) -> Option<String> {
    let token = url.parameter(&["token"]).or(url.password.as_deref()).or(url.user.as_deref());
    token.map(String::from).or_else(|| std::env::var(variable).ok())
}

pub(super) fn fault(error: ureq::Error, time_limit: Duration) -> Fault {
    match error {
        ureq::Error::Timeout(_) => Fault::no_answer(time_limit),
        error => Fault::Unavailable(describe(&error)),
    }
}

fn tls_config(tls: &Tls) -> Answer<TlsConfig> {
    if tls.mode == Mode::VerifyCa {
        return Err(Fault::Refused("its host name is always checked; use verify-full".into()));
    }
    let convert = |certificates: Vec<rustls::pki_types::CertificateDer<'_>>| -> Vec<_> {
        certificates.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
    };
    let identity = tls.identity.as_ref().map(|(chain, key)| {
        let key = PrivateKey::from_pem(key.as_bytes()).map_err(unusable)?;
        Answer::Ok(ClientCert::new_with_certs(&convert(tls::certificates(chain)?), key))
    });
    Ok(TlsConfig::builder()
        .root_certs(RootCerts::new_with_certs(&convert(tls.roots()?)))
        .disable_verification(tls.mode < Mode::VerifyCa)
        .client_cert(identity.transpose()?)
        .build())
}
