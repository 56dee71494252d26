use notewright_engine::serving::random_id;
use subtle::ConstantTimeEq;

use crate::Error;

/// The single user's access token. It has no `Debug`, to keep it out of logs.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self, Error> {
        Ok(Self(random_id().map_err(std::io::Error::from)?))
    }

    /// A token that the operator chose. It must be able to travel in a header.
    pub fn chosen(text: &str) -> Result<Self, Error> {
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::BadToken);
        }
        Ok(Self(text.to_owned()))
    }

    pub(crate) fn is(&self, given: &str) -> bool {
        given.as_bytes().ct_eq(self.0.as_bytes()).into()
    }

    pub(crate) fn percent_encoded(&self) -> String {
        percent_encoding::utf8_percent_encode(&self.0, percent_encoding::NON_ALPHANUMERIC).to_string()
    }
}
