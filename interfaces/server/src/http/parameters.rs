//! A query string, read strictly: a parameter that is unknown or given twice is a mistake, as a field would be.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use tokio::time::Instant;
use turnledger::prelude::{Invalid, Span};

const USUAL_WAIT: Span = Span::seconds(30);
const LONGEST_WAIT: Span = Span::minutes(60);

pub(super) struct Parameters(Vec<(String, String)>);

impl<S: Sync> FromRequestParts<S> for Parameters {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        Ok(Self(form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes()).into_owned().collect()))
    }
}

impl Parameters {
    /// Takes out every value of a name.
    pub(super) fn take_all<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Vec<T>, Invalid> {
        let given = self.0.extract_if(.., |(given, _)| given == name);
        given.map(|(_, value)| value.parse().map_err(|error| Invalid::at(name, error))).collect()
    }

    pub(super) fn take<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, Invalid> {
        let mut values = self.take_all(name)?;
        if values.len() > 1 { Err(Invalid::at(name, "is given twice")) } else { Ok(values.pop()) }
    }

    /// When a request that waits must be answered.
    pub(super) fn take_deadline(&mut self) -> Result<Instant, Invalid> {
        match self.take("timeout")?.unwrap_or(USUAL_WAIT) {
            timeout if timeout > LONGEST_WAIT => Err(Invalid::at("timeout", "must be at most 1h")),
            timeout => Ok(Instant::now() + Duration::from(timeout)),
        }
    }

    /// Checks that none is left.
    pub(super) fn end(self) -> Result<(), Invalid> {
        self.0.first().map_or(Ok(()), |(name, _)| Err(Invalid::at(name, "is not a known parameter")))
    }
}
