//! A stream to PostgreSQL, with or without TLS, which tokio-postgres can borrow to log in.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::net::SocketAddr;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::BytesMut;
use postgres_protocol::message::frontend;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpStream, lookup_host};
use tokio_postgres::tls::{ChannelBinding, MakeTlsConnect, TlsConnect, TlsStream};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::tls::Mode;

pub(super) type Stream = Box<dyn TlsStream + Send + Unpin>;

/// One address of a server, and how to secure a stream to it.
pub(super) struct Endpoint {
    address: Address,
    host: String,
    mode: Mode,
    connector: MakeRustlsConnect,
}

enum Address {
    Tcp(SocketAddr),
    #[cfg(unix)]
    Unix(String),
}

impl Endpoint {
    /// A host that starts with a slash is the directory of a socket.
    pub(super) async fn all_of(
        (host, port): (&str, u16),
        mode: Mode,
        connector: &MakeRustlsConnect,
    ) -> io::Result<Vec<Self>> {
        let at = |address| Self { address, host: host.into(), mode, connector: connector.clone() };
        #[cfg(unix)]
        if host.starts_with('/') {
            return Ok(vec![at(Address::Unix(format!("{host}/.s.PGSQL.{port}")))]);
        }
        Ok(lookup_host((host, port)).await?.map(Address::Tcp).map(at).collect())
    }

    pub(super) async fn open(&self) -> io::Result<Stream> {
        match &self.address {
            Address::Tcp(address) => {
                let socket = TcpStream::connect(address).await?;
                socket.set_nodelay(true)?;
                self.secure(socket).await
            }
            #[cfg(unix)]
            Address::Unix(path) => self.secure(tokio::net::UnixStream::connect(path).await?).await,
        }
    }

    async fn secure<S>(&self, socket: S) -> io::Result<Stream>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let mut plain = without_tls(socket);
        if self.mode == Mode::Disable {
            return Ok(Box::new(plain));
        }
        let mut request = BytesMut::new();
        frontend::ssl_request(&mut request);
        plain.write_all(&request).await?;
        // One byte and no more, so that nothing sent before the handshake can pass for a reply.
        if plain.read_u8().await? == b'S' {
            let Ok(handshake) = MakeTlsConnect::<Bound<S>>::make_tls_connect(
                &mut self.connector.clone(),
                &self.host,
            );
            Ok(Box::new(handshake.connect(plain).await?))
        } else if self.mode == Mode::Prefer {
            Ok(Box::new(plain))
        } else {
            Err(io::Error::other("the server does not support TLS"))
        }
    }
}

/// Stands in for the client's own handshake, on a stream that has had whatever it needs.
pub(super) struct Secured;

impl<S: TlsStream + Unpin> TlsConnect<S> for Secured {
    type Stream = S;
    type Error = Infallible;
    type Future = Ready<Result<S, Infallible>>;

    fn connect(self, stream: S) -> Self::Future {
        ready(Ok(stream))
    }
}

pub(super) fn without_tls<S>(stream: S) -> Bound<S> {
    Bound { stream, binding: |_| ChannelBinding::none() }
}

pub(super) fn lend(stream: &mut Stream) -> impl TlsStream + Unpin {
    Bound { stream, binding: |stream| stream.channel_binding() }
}

/// A stream, with the proof of its channel that a login may ask for.
pub(super) struct Bound<S> {
    stream: S,
    binding: fn(&S) -> ChannelBinding,
}

impl<S: AsyncRead + AsyncWrite + Unpin> TlsStream for Bound<S> {
    fn channel_binding(&self) -> ChannelBinding {
        (self.binding)(&self.stream)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Bound<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Bound<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
