//! The same members with nothing to hide: plain DataFusion at each, and Arrow over the same links.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::arrow::ipc::writer::StreamWriter;
use datafusion::datasource::MemTable;
use datafusion::prelude::SessionContext;
use futures::future::try_join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Mutex;

use super::DISTANCE;
use super::workload::{MEMBERS, Question};
use crate::answers::{self, Rows};
use crate::distance::proxy;
use crate::{Member, Result, baseline};

/// Both ends of a connection that is already open.
pub(super) struct Link(Mutex<(TcpStream, TcpStream)>);

pub(super) struct PlainFederation {
    contexts: Vec<SessionContext>,
    /// By sender and receiver. The first member asks.
    links: Vec<Vec<Link>>,
}

impl Link {
    pub(super) async fn open() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let near = TcpStream::connect(proxy(listener.local_addr()?.to_string(), DISTANCE).await?).await?;
        near.set_nodelay(true)?;
        Ok(Self(Mutex::new((near, listener.accept().await?.0))))
    }

    /// Returns them as they arrive.
    pub(super) async fn carry(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let ((near, far), mut arrived) = (&mut *self.0.lock().await, vec![0; bytes.len()]);
        tokio::try_join!(near.write_all(bytes), far.read_exact(&mut arrived))?;
        Ok(arrived)
    }
}

impl PlainFederation {
    pub(super) async fn of(folder: &Path, members: &[Member]) -> Result<Self> {
        let (mut contexts, mut links) = (Vec::new(), Vec::new());
        for (name, member) in MEMBERS.iter().zip(members) {
            let [plain, _] = baseline::sessions(&folder.join(name), &member.engine.tables().await?).await?;
            contexts.push(plain);
            links.push(try_join_all(MEMBERS.map(|_| Link::open())).await?);
        }
        Ok(Self { contexts, links })
    }

    async fn send(&self, from: usize, to: usize, bytes: &[u8]) -> Result<Vec<u8>> {
        if from == to { Ok(bytes.to_vec()) } else { self.links[from][to].carry(bytes).await }
    }

    async fn stream(&self, member: usize, sql: &str) -> Result<Vec<u8>> {
        let frame = self.contexts[member].sql(sql).await?;
        let mut writer = StreamWriter::try_new(Vec::new(), frame.schema().as_arrow())?;
        frame.collect().await?.iter().try_for_each(|batch| writer.write(batch))?;
        Ok(writer.into_inner()?)
    }

    fn receive(&self, member: usize, name: &str, streams: Vec<Vec<u8>>) -> Result<()> {
        let readers = streams.into_iter().map(|own| StreamReader::try_new(Cursor::new(own), None));
        let readers = readers.collect::<std::result::Result<Vec<_>, _>>()?;
        let (schema, context) = (readers[0].schema(), &self.contexts[member]);
        let batches = readers.into_iter().flatten().collect::<std::result::Result<Vec<RecordBatch>, _>>()?;
        context.deregister_table(name)?;
        context.register_table(name, Arc::new(MemTable::try_new(schema, vec![batches])?))?;
        Ok(())
    }

    pub(super) async fn answer(&self, question: &Question) -> Result<Rows> {
        let members = || 0..MEMBERS.len();
        let begin = async |from: usize| {
            self.send(0, from, question.sql.as_bytes()).await?;
            let Some(sql) = question.broadcast else { return Ok(Vec::new()) };
            let rows = self.stream(from, sql).await?;
            try_join_all(Vec::from_iter(members().map(|to| self.send(from, to, &rows)))).await
        };
        let sent = try_join_all(Vec::from_iter(members().map(&begin))).await?;
        let part = async |member: usize| {
            if question.broadcast.is_some() {
                self.receive(member, "sent", sent.iter().map(|own| own[member].clone()).collect())?;
            }
            self.send(member, 0, &self.stream(member, question.partial).await?).await
        };
        self.receive(0, "parts", try_join_all(Vec::from_iter(members().map(&part))).await?)?;
        answers::rows(&self.contexts[0].sql(question.finish).await?.collect().await?)
    }
}
