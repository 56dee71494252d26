use notewright_store::{Launch, Subject, User};

#[derive(Clone)]
pub struct Caller {
    pub user: User,
    /// Confines the caller to one patient.
    pub launch: Option<Launch>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Has signed in.
    Person,
    /// Holds the single user's token or an API token.
    Token,
    /// Holds a token for the metrics alone.
    Monitor,
}

impl Caller {
    /// The only user of a site where nobody signs in.
    pub fn single_user() -> Self {
        let user = User { id: "local".into(), name: "The single user".into() };
        Self { user, launch: None, role: Role::Token }
    }

    pub(super) fn launched(&self) -> Option<&Subject> {
        self.launch.as_ref().map(|launch| &launch.subject)
    }
}
