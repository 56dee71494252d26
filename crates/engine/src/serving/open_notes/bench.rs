//! The one place where the assistant meets a chart.

use std::sync::MutexGuard;

use notewright_assist::Checked;

use super::note::Kept;
use super::table::{Job, State, Table};
use crate::serving::error::{Error, Result};
use crate::serving::limits::Capacity;
use crate::serving::threads::Locked;
use crate::{Assistant, AssistantError, OpenNote, Reviewer};

pub struct Bench {
    assistant: Box<dyn Assistant>,
    table: Locked<Table>,
}

/// Whether the state at work is still that of the note's chart and the present assistant.
pub type IsCurrent<'a> = &'a (dyn Fn() -> bool + Sync);

impl Bench {
    pub fn new(assistant: Box<dyn Assistant>, capacity: Capacity) -> Self {
        Self { assistant, table: Locked::new(Table::new(capacity)) }
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock()
    }

    /// Takes up what `learn`, `train` or `forget` changed.
    pub fn refresh(&self) -> Result<()> {
        if self.assistant.refresh().map_err(Error::Assistant)? {
            let states = self.table().outdate_all();
            drop(states);
        }
        Ok(())
    }

    /// None if the state was outdated by the time that the work ended.
    pub fn completing<T>(
        &self,
        note: &Kept,
        work: impl FnOnce(&mut dyn OpenNote, IsCurrent) -> Result<T, AssistantError>,
    ) -> Result<Option<T>> {
        let loan = self.table().lend(&note.id, Job::Completing)?;
        let mut state = match loan.state {
            Some(State::Completing(state)) => state,
            _ => self.assistant.open(&note.note_type, &loan.chart).map_err(Error::Assistant)?,
        };
        let result = work(state.as_mut(), &|| note.is_at(loan.generation)).map_err(Error::Assistant)?;
        self.table().give_back(note, loan.generation, State::Completing(state));
        Ok(note.is_at(loan.generation).then_some(result))
    }

    /// None if the state was outdated by the time that the work ended.
    pub fn reviewing<T>(
        &self,
        note: &Kept,
        work: impl FnOnce(&mut (dyn Reviewer + 'static), IsCurrent) -> Result<T, AssistantError>,
    ) -> Result<Option<T>> {
        let loan = self.table().lend(&note.id, Job::Reviewing)?;
        let mut state = match loan.state {
            Some(State::Reviewing(state)) => state,
            _ => {
                let mut new =
                    self.assistant.reviewer(&note.note_type, &loan.chart).map_err(Error::Assistant)?;
                new.set_author(&note.author);
                new
            }
        };
        let read = self.table().read_for_completion(&note.id);
        if let Some(read) = read {
            state.borrow(read);
        }
        let result = work(state.as_mut(), &|| note.is_at(loan.generation)).map_err(Error::Assistant)?;
        self.table().give_back(note, loan.generation, State::Reviewing(state));
        Ok(note.is_at(loan.generation).then_some(result))
    }

    /// None if the state was outdated by the time that the work ended.
    pub fn check_by_rules(&self, note: &Kept, text: &str) -> Result<Option<Checked>> {
        let loan = self.table().lend(&note.id, Job::Ruling)?;
        let mut state = match loan.state {
            Some(State::Ruling(state)) => state,
            _ => self.assistant.reviewer(&note.note_type, &loan.chart).map_err(Error::Assistant)?,
        };
        let checked = state.check_by_rules(text);
        self.table().give_back(note, loan.generation, State::Ruling(state));
        Ok(note.is_at(loan.generation).then_some(checked))
    }
}
