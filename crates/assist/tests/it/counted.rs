//! A network that counts its work.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use notewright_model::{LanguageModel, Model, Priority, Reader, Token, Vocabulary};

#[derive(Default)]
pub struct Rows {
    pub of_trunks: AtomicUsize,
    pub of_branches: AtomicUsize,
    pub last_trunk: Mutex<Vec<Token>>,
}

struct Counted<T>(T, Arc<Rows>);

pub fn counted(network: Arc<dyn LanguageModel>) -> (Model, Arc<Rows>) {
    let rows = Arc::<Rows>::default();
    (Model::new(Arc::new(Counted(network, rows.clone()))), rows)
}

impl LanguageModel for Counted<Arc<dyn LanguageModel>> {
    fn vocabulary(&self) -> &Vocabulary {
        self.0.vocabulary()
    }

    fn window(&self) -> usize {
        self.0.window()
    }

    fn reader(self: Arc<Self>, priority: Priority) -> Box<dyn Reader> {
        Box::new(Counted(self.0.clone().reader(priority), self.1.clone()))
    }
}

impl Reader for Counted<Box<dyn Reader>> {
    fn predict(&mut self, trunk: &[Token], branches: &[&[Token]]) -> Vec<Vec<f32>> {
        self.1.of_trunks.fetch_add(self.0.unread(trunk), Relaxed);
        self.1.of_branches.fetch_add(branches.len(), Relaxed);
        trunk.clone_into(&mut self.1.last_trunk.lock().unwrap());
        self.0.predict(trunk, branches)
    }

    fn unread(&self, trunk: &[Token]) -> usize {
        self.0.unread(trunk)
    }

    fn fork(&self, priority: Priority) -> Option<Box<dyn Reader>> {
        Some(Box::new(Counted(self.0.fork(priority)?, self.1.clone())))
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}
