//! What the audit log records. An event holds ids and never a record's text.

use jiff::Timestamp;
use ring::hmac;

use crate::database::instant;
use crate::sql::Row;
use crate::{Result, Subject, User};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// Zero until it is recorded.
    pub number: i64,
    pub time: Timestamp,
    pub user: User,
    /// An `Action`'s name.
    pub action: String,
    /// This and the next two are empty where they do not apply. So is the id of a forgotten patient.
    pub patient: String,
    pub ehr: String,
    /// A note's id, a token's name or a command.
    pub object: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    SignIn,
    SignOut,
    Denied,
    SearchPatients,
    OpenChart,
    ListNotes,
    ReadNote,
    SaveNote,
    DeleteNote,
    SignNote,
    ExportNote,
    WriteBack,
    /// An author says that the EHR has a note that did not seem to arrive.
    SawInEhr,
    /// Or that it does not, and the note is to be sent again.
    MissedInEhr,
    CreateToken,
    RevokeToken,
    Forget,
    /// A command that reads or writes many records.
    RunCommand,
}

impl Event {
    pub fn new(user: &User, action: Action, subject: Option<&Subject>, object: &str) -> Event {
        Event {
            number: 0,
            time: Timestamp::now(),
            user: user.clone(),
            action: action.name().to_owned(),
            patient: subject.map(|it| it.patient.clone()).unwrap_or_default(),
            ehr: subject.and_then(|it| it.ehr.clone()).unwrap_or_default(),
            object: object.to_owned(),
        }
    }

    pub(super) fn of_row(row: &Row) -> Result<Event> {
        Ok(Event {
            number: row.get("number")?,
            time: instant(row.get("time")?),
            user: User { id: row.get("user")?, name: row.get("user_name")? },
            action: row.get("action")?,
            patient: row.get::<Option<String>>("patient")?.unwrap_or_default(),
            ehr: row.get("ehr")?,
            object: row.get("object")?,
        })
    }

    /// Stands for `patient` in the chain, if that is who the event is about.
    pub(super) fn pseudonym(&self, key: &hmac::Key, patient: &str) -> String {
        let name = format!("patient {} {patient}", self.ehr);
        if patient.is_empty() {
            String::new()
        } else {
            hex::encode(&hmac::sign(key, name.as_bytes()).as_ref()[..16])
        }
    }

    /// Ties this event to all before it. It is stored, so it must not change.
    pub(super) fn link(&self, key: &hmac::Key, last_link: &[u8], pseudonym: &str) -> Vec<u8> {
        let mut link = hmac::Context::with_key(key);
        link.update(last_link);
        link.update(&self.number.to_be_bytes());
        link.update(&self.time.as_millisecond().to_be_bytes());
        for text in [&self.user.id, &self.user.name, &self.action, pseudonym, &self.ehr, &self.object] {
            link.update(&(text.len() as u64).to_be_bytes());
            link.update(text.as_bytes());
        }
        link.sign().as_ref().to_vec()
    }
}

impl Action {
    /// As stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::SignIn => "sign_in",
            Self::SignOut => "sign_out",
            Self::Denied => "denied",
            Self::SearchPatients => "search_patients",
            Self::OpenChart => "open_chart",
            Self::ListNotes => "list_notes",
            Self::ReadNote => "read_note",
            Self::SaveNote => "save_note",
            Self::DeleteNote => "delete_note",
            Self::SignNote => "sign_note",
            Self::ExportNote => "export_note",
            Self::WriteBack => "write_back",
            Self::SawInEhr => "saw_in_ehr",
            Self::MissedInEhr => "missed_in_ehr",
            Self::CreateToken => "create_token",
            Self::RevokeToken => "revoke_token",
            Self::Forget => "forget",
            Self::RunCommand => "run_command",
        }
    }
}
