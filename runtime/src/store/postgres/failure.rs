//! Why a statement or a login failed.

use std::io;

use tokio_postgres::error::SqlState;

use crate::store::{Fault, describe};

pub(super) enum Failure {
    /// The server's code and message.
    Server(SqlState, String),
    Other(Fault),
}

impl Failure {
    pub(super) fn is_any(&self, codes: &[SqlState]) -> bool {
        matches!(self, Self::Server(code, _) if codes.contains(code))
    }

    pub(super) fn lacks_table(&self) -> bool {
        self.is_any(&[SqlState::UNDEFINED_TABLE])
    }

    /// `IF NOT EXISTS` does not cover two clients that create a table at once, and above `READ
    /// COMMITTED` an update that another overtakes is an error.
    pub(super) fn lost_race(&self) -> bool {
        self.is_any(&[
            SqlState::UNIQUE_VIOLATION,
            SqlState::DUPLICATE_TABLE,
            SqlState::DUPLICATE_OBJECT,
            SqlState::T_R_SERIALIZATION_FAILURE,
        ])
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Other(Fault::Unavailable(describe(&error)))
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(db) = error.as_db_error() {
            return Self::Server(db.code().clone(), db.message().into());
        }
        let message = describe(&error);
        // The client has no kind to match for a password that is missing.
        let is_setting = message.starts_with("invalid configuration");
        Self::Other(if is_setting { Fault::Refused(message) } else { Fault::Unavailable(message) })
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        let (state, message) = match failure {
            Failure::Server(state, message) => (state, message),
            Failure::Other(fault) => return fault,
        };
        match state.code().get(..2) {
            // A value too large for its column, authorization, a missing database or schema, and
            // syntax or access rules.
            Some("22" | "28" | "3D" | "3F" | "42") => Self::Refused(message),
            _ if matches!(state, SqlState::TOO_MANY_CONNECTIONS | SqlState::CANNOT_CONNECT_NOW) => {
                Self::Busy(message)
            }
            _ => Self::Unavailable(message),
        }
    }
}
