//! A connection that blocks, and that is made again after it was lost, though never within a transaction.

use std::cell::{Cell as Flag, RefCell, RefMut};
use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use bytes::{BufMut, Bytes, BytesMut};
use futures_util::{SinkExt, StreamExt};
use tokio::runtime::{Builder, Handle};
use tokio_postgres::types::{IsNull, ToSql, Type};
use tokio_postgres::{Client, CopyInSink, Row, Statement};
use xxhash_rust::xxh3::xxh3_64;

use super::values::{Cell, in_dialect};
use super::{AUDIT_SCHEMA, DatabaseUrl};
use crate::sql::{Lock, PATIENCE, Parameters};
use crate::{Error, Result};

/// After a failed attempt, so that a queue of requests fails at once and not one by one.
const REST: Duration = Duration::from_millis(200);
const COPY_HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
const COPY_CHUNK_BYTES: usize = 256 << 10;

/// Drives the sockets of all connections.
static RUNTIME: LazyLock<Option<Handle>> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().ok()?;
    let handle = runtime.handle().clone();
    std::thread::Builder::new()
        .spawn(move || runtime.block_on(std::future::pending::<()>()))
        .ok()
        .map(|_| handle)
});

pub struct Link {
    url: DatabaseUrl,
    schema: &'static str,
    /// Names what `Lock::Whole` locks.
    name: &'static str,
    runtime: &'static Handle,
    session: RefCell<Option<Session>>,
    is_in_transaction: Flag<bool>,
    last_failure: RefCell<Option<(Instant, String)>>,
}

struct Session {
    client: Client,
    statements: HashMap<String, Statement>,
    copy: Option<CopyUnderWay>,
}

#[derive(Clone)]
pub struct CopyTarget(Arc<(Statement, Vec<Type>)>);

struct CopyUnderWay {
    target: CopyTarget,
    sink: Pin<Box<CopyInSink<Bytes>>>,
    rows: BytesMut,
}

pub(super) fn runtime() -> Result<&'static Handle> {
    RUNTIME.as_ref().ok_or(Error::Unusable("no thread could be started for it".into()))
}

impl Link {
    /// It connects when it is first used.
    pub fn new(url: &DatabaseUrl, schema: &'static str, name: &'static str) -> Result<Self> {
        let (session, is_in_transaction, last_failure) = Default::default();
        Ok(Self {
            url: url.clone(),
            schema,
            name,
            runtime: runtime()?,
            session,
            is_in_transaction,
            last_failure,
        })
    }

    pub fn execute(&self, sql: &str, parameters: Parameters) -> Result<usize> {
        let (session, statement) = self.prepare(sql)?;
        let values = parameters.iter().map(|it| it.to_sql()).collect::<Result<Vec<_>, _>>()?;
        Ok(self.runtime.block_on(session.client.execute_raw(&statement, values.iter().map(Cell::of)))?
            as usize)
    }

    pub fn query(&self, sql: &str, parameters: Parameters) -> Result<impl Iterator<Item = Result<Row>>> {
        let (session, statement) = self.prepare(sql)?;
        let values = parameters.iter().map(|it| it.to_sql()).collect::<Result<Vec<_>, _>>()?;
        let mut rows = Box::pin(
            self.runtime.block_on(session.client.query_raw(&statement, values.iter().map(Cell::of)))?,
        );
        Ok(std::iter::from_fn(move || Some(self.runtime.block_on(rows.next())?.map_err(Error::from))))
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        Ok(self.runtime.block_on(self.session()?.client.batch_execute(&in_dialect(sql)))?)
    }

    pub fn is_in_transaction(&self) -> bool {
        self.is_in_transaction.get()
    }

    pub fn begin_writing(&self, lock: Lock, patience: Duration) -> Result<()> {
        let whole = lock_key(self.name);
        let locks = match lock {
            Lock::Whole => format!("pg_advisory_xact_lock({whole})"),
            Lock::Part(part) => {
                let part = lock_key(&format!("{} {part}", self.name));
                format!("pg_advisory_xact_lock_shared({whole}), pg_advisory_xact_lock({part})")
            }
        };
        // A program that froze with the audit chain's lock would stop every server. An import may well pause.
        let longest_pause = if self.schema == AUDIT_SCHEMA { PATIENCE.as_millis() } else { 0 };
        let patience = patience.as_millis();
        self.begin(&format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = {patience};
             SET LOCAL idle_in_transaction_session_timeout = {longest_pause}; SELECT {locks}"
        ))
    }

    pub fn begin_snapshot(&self) -> Result<()> {
        self.begin("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
    }

    pub fn end(&self, statement: &str) -> Result<()> {
        let ended = self.script(statement);
        self.is_in_transaction.set(false);
        if ended.is_err() {
            // Hanging up ends the transaction, in whatever state it is.
            self.session.take();
        }
        ended
    }

    /// Waits for the lock of this name, which is held until the connection ends.
    pub fn hold(&self, name: &str) -> Result<()> {
        self.script(&format!("SET lock_timeout = 0; SELECT pg_advisory_lock({})", lock_key(name)))
    }

    pub fn copy_target(&self, table: &str, columns: &str) -> Result<CopyTarget> {
        let types = self
            .prepare(&format!("SELECT {columns} FROM {table}"))?
            .1
            .columns()
            .iter()
            .map(|it| it.type_().clone())
            .collect();
        Ok(CopyTarget(Arc::new((
            self.prepare(&format!("COPY {table} ({columns}) FROM STDIN BINARY"))?.1,
            types,
        ))))
    }

    /// Rows flow in one COPY until the connection is wanted for something else.
    pub fn append(&self, target: &CopyTarget, values: Parameters) -> Result<()> {
        let (statement, types) = &*target.0;
        let is_own = |copy: &CopyUnderWay| Arc::ptr_eq(&copy.target.0, &target.0);
        if !self.session.borrow().as_ref().is_some_and(|it| it.copy.as_ref().is_some_and(is_own)) {
            let mut session = self.session()?;
            let sink = Box::pin(self.runtime.block_on(session.client.copy_in(statement))?);
            session.copy = Some(CopyUnderWay { target: target.clone(), sink, rows: COPY_HEADER.into() });
        }
        let mut session = self.session.borrow_mut();
        let Some(CopyUnderWay { sink, rows, .. }) = session.as_mut().and_then(|it| it.copy.as_mut()) else {
            return Ok(());
        };
        rows.put_i16(values.len() as i16);
        for (value, kind) in values.iter().zip(types) {
            let start = rows.len();
            rows.put_i32(-1);
            if let IsNull::No = Cell::of(&value.to_sql()?)
                .to_sql(kind, rows)
                .map_err(rusqlite::Error::ToSqlConversionFailure)?
            {
                let length = (rows.len() - start - 4) as i32;
                rows[start..][..4].copy_from_slice(&length.to_be_bytes());
            }
        }
        if rows.len() >= COPY_CHUNK_BYTES {
            self.runtime.block_on(sink.send(rows.split().freeze()))?;
        }
        Ok(())
    }

    fn begin(&self, script: &str) -> Result<()> {
        drop(self.session()?);
        self.is_in_transaction.set(true);
        self.script(script).inspect_err(|_| drop(self.end("ROLLBACK")))
    }

    fn prepare(&self, sql: &str) -> Result<(RefMut<'_, Session>, Statement)> {
        let mut session = self.session()?;
        if let Some(known) = session.statements.get(sql).cloned() {
            return Ok((session, known));
        }
        let statement = self.runtime.block_on(session.client.prepare(&in_dialect(sql)))?;
        session.statements.insert(sql.to_owned(), statement.clone());
        Ok((session, statement))
    }

    /// Ready for a statement.
    fn session(&self) -> Result<RefMut<'_, Session>> {
        let mut slot = self.session.borrow_mut();
        if slot.as_ref().is_none_or(|it| it.client.is_closed()) {
            *slot = None;
            if !self.is_in_transaction() {
                *slot = Some(self.connect()?);
            }
        }
        let mut session = RefMut::filter_map(slot, Option::as_mut)
            .map_err(|_| Error::Away("the connection was lost".into()))?;
        if let Some(CopyUnderWay { mut sink, mut rows, .. }) = session.copy.take() {
            rows.put_i16(-1);
            self.runtime
                .block_on(async { sink.send(rows.freeze()).await.and(sink.as_mut().finish().await) })?;
        }
        Ok(session)
    }

    fn connect(&self) -> Result<Session> {
        if let Some((_, cause)) =
            self.last_failure.borrow().as_ref().filter(|(time, _)| time.elapsed() < REST)
        {
            return Err(Error::Away(cause.clone()));
        }
        let (client, driver) = self.runtime.block_on(self.url.connect()).inspect_err(|error| {
            if let Error::Away(cause) = error {
                self.last_failure.replace(Some((Instant::now(), cause.clone())));
            }
        })?;
        self.runtime.spawn(driver);
        // Queries are written for their indexes, and a table that an import is filling has no statistics yet.
        // The probes free the locks of a server that has vanished.
        let settings = format!(
            "SET search_path = {}; SET lock_timeout = {}; SET enable_seqscan = off; SET jit = off;
             SET plan_cache_mode = force_generic_plan;
             SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
             SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
            self.schema,
            PATIENCE.as_millis()
        );
        self.runtime.block_on(client.batch_execute(&settings))?;
        Ok(Session { client, statements: HashMap::new(), copy: None })
    }
}

fn lock_key(name: &str) -> i64 {
    (xxh3_64(format!("notewright {name}").as_bytes()) >> 1).cast_signed()
}
