//! Hears what the programs on one database tell each other.

use std::convert::Infallible;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use futures_util::future::{Either, select};
use futures_util::{StreamExt, stream};
use tokio::task::AbortHandle;
use tokio::time::{sleep, timeout};
use tokio_postgres::AsyncMessage;

use super::DatabaseUrl;
use super::link::runtime;
use crate::{News, Result};

const HEARTBEAT: Duration = Duration::from_secs(1);
const SILENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(250);

pub struct Listener {
    pub heard: Receiver<News>,
    task: AbortHandle,
}

impl Listener {
    pub fn start(url: DatabaseUrl) -> Result<Self> {
        let (news, heard) = channel();
        let task = runtime()?.spawn(async move {
            loop {
                listen(&url, &news).await;
                news.send(News::Deaf).ok();
                sleep(RETRY).await;
            }
        });
        Ok(Self { heard, task: task.abort_handle() })
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Until the connection is lost.
async fn listen(url: &DatabaseUrl, news: &Sender<News>) -> Option<Infallible> {
    let (client, mut driver) = url.connect().await.ok()?;
    let hearing = async {
        let mut messages = stream::poll_fn(|context| driver.poll_message(context));
        loop {
            if let AsyncMessage::Notification(notification) = messages.next().await?.ok()? {
                // A later release may tell of more.
                news.send(serde_json::from_str(notification.payload()).unwrap_or(News::Listening)).ok()?;
            }
        }
    };
    let asking = async {
        timeout(SILENCE, client.batch_execute("LISTEN notewright")).await.ok()?.ok()?;
        news.send(News::Listening).ok()?;
        loop {
            sleep(HEARTBEAT).await;
            timeout(SILENCE, client.batch_execute("SELECT")).await.ok()?.ok()?;
        }
    };
    match select(Box::pin(hearing), Box::pin(asking)).await {
        Either::Left((lost, _)) | Either::Right((lost, _)) => lost,
    }
}
