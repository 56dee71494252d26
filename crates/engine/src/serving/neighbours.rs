use notewright_connect::{Ehr, EhrConfig, Error, IdentityProvider, OidcConfig};
use notewright_store::Subject;
use url::Url;

/// The hospital's other systems.
pub struct Neighbours {
    pub(super) identity_provider: Option<IdentityProvider>,
    pub(super) ehrs: Vec<Ehr>,
}

impl Neighbours {
    /// They send the browser back to `callback` after a sign-in.
    pub fn new(oidc: Option<&OidcConfig>, ehrs: &[EhrConfig], callback: &Url) -> Result<Self, Error> {
        Ok(Self {
            identity_provider: oidc.map(|it| IdentityProvider::new(it.clone(), callback)).transpose()?,
            ehrs: ehrs.iter().map(|it| Ehr::new(it.clone(), callback)).collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn ehr_of(&self, subject: &Subject) -> Option<&Ehr> {
        self.ehrs.iter().find(|ehr| Some(ehr.base()) == subject.ehr.as_deref())
    }
}
