//! Assembles the services.

use std::sync::Arc;

use notewright_chart::Window;
use notewright_store::{DeliveryState, Lifetimes, Workspace};
use tokio::sync::Notify;

use super::audit::Audit;
use super::charts::{Charts, LiveCharts};
use super::delivery::Courier;
use super::dot_phrases::DotPhrases;
use super::error::Result;
use super::grants::Grants;
use super::limits::Capacity;
use super::neighbours::Neighbours;
use super::open_notes::OpenNotes;
use super::patients::Patients;
use super::saved_notes::SavedNotes;
use super::sessions::Sessions;
use super::sign_in::SignIn;
use super::signing::Signing;
use super::storage::Storage;
use crate::Assistant;

/// A workspace and an assistant at work. It needs `start_chores` to stay up to date.
pub struct Site {
    pub sign_in: SignIn,
    pub sessions: Arc<Sessions>,
    pub patients: Arc<Patients>,
    pub charts: Arc<Charts>,
    pub open_notes: OpenNotes,
    pub saved_notes: Arc<SavedNotes>,
    pub signing: Signing,
    pub dot_phrases: DotPhrases,
    pub audit: Arc<Audit>,
    pub(super) grants: Arc<Grants>,
    pub(super) courier: Arc<Courier>,
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// How far back a chart reaches, unless its reader says.
    pub window: Window,
    pub lifetimes: Lifetimes,
    pub capacity: Capacity,
}

/// For monitoring. The last two count from the start.
pub struct Figures {
    pub open_notes: usize,
    pub cache_bytes: usize,
    pub waiting_notes: usize,
    pub refused_notes: usize,
    pub evictions: u64,
    pub incomplete_charts: u64,
}

impl Site {
    pub fn new(
        workspace: Workspace,
        assistant: Box<dyn Assistant>,
        neighbours: Neighbours,
        Settings { window, lifetimes, capacity }: Settings,
    ) -> notewright_store::Result<Self> {
        let audit = Arc::new(Audit::new(workspace.audit_log()?));
        let (storage, neighbours) = (Arc::new(Storage::new(workspace)?), Arc::new(neighbours));
        let grants = Arc::new(Grants::new(storage.clone()));
        let sessions = Arc::new(Sessions { storage: storage.clone(), audit: audit.clone(), lifetimes });
        let patients = Arc::new(Patients {
            storage: storage.clone(),
            audit: audit.clone(),
            neighbours: neighbours.clone(),
        });
        let live = LiveCharts::new(storage.clone(), neighbours.clone(), grants.clone());
        let charts = Arc::new(Charts::new(storage.clone(), audit.clone(), patients.clone(), live, window));
        let saved_notes = Arc::new(SavedNotes {
            storage: storage.clone(),
            audit: audit.clone(),
            patients: patients.clone(),
            charts: charts.clone(),
        });
        let courier = Arc::new(Courier {
            storage: storage.clone(),
            audit: audit.clone(),
            neighbours: neighbours.clone(),
            grants: grants.clone(),
            has_mail: Notify::new(),
            senders: Default::default(),
        });
        let signing = Signing {
            storage: storage.clone(),
            audit: audit.clone(),
            charts: charts.clone(),
            notes: saved_notes.clone(),
            courier: courier.clone(),
        };
        Ok(Self {
            sign_in: SignIn {
                storage: storage.clone(),
                neighbours,
                sessions: sessions.clone(),
                courier: courier.clone(),
            },
            open_notes: OpenNotes::new(assistant, storage.clone(), charts.clone(), capacity),
            dot_phrases: DotPhrases { storage },
            sessions,
            patients,
            charts,
            saved_notes,
            signing,
            audit,
            grants,
            courier,
        })
    }

    /// Whether its database is there. It does not wait for an answer from PostgreSQL.
    pub fn is_ready(&self) -> bool {
        let storage = &self.sessions.storage;
        !storage.location.is_shared() || storage.heard().is_ok_and(|heard| heard.is_listening)
    }

    pub fn figures(&self) -> Result<Figures> {
        let size = self.open_notes.bench.table().size();
        Ok(Figures {
            open_notes: size.notes,
            cache_bytes: size.state_bytes,
            waiting_notes: self.courier.count(DeliveryState::Waiting)?,
            refused_notes: self.courier.count(DeliveryState::Refused)?,
            evictions: size.evictions,
            incomplete_charts: self.charts.live.incomplete(),
        })
    }
}
