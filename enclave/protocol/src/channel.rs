//! Frames over TLS: a length, the length of a JSON message, the message, and its payload.

use std::io;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use futures::{Sink, SinkExt, Stream, StreamExt};
use hadal_attest::{Attested, Binding};
use hadal_crypto::{KEY_BYTES, SegmentKey};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_util::codec::{Decoder, Framed, LengthDelimitedCodec};
use zeroize::Zeroizing;

use crate::{Greeting, LEVEL, Line, Manifest, Request, TableKeys};

/// Segments and results travel in pieces of this size.
pub const PIECE_BYTES: usize = 1 << 20;
const MAX_FRAME_BYTES: usize = 64 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ChannelError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the connection was closed")]
    Closed,
    #[error("the other end does not follow Hadal's protocol")]
    Protocol,
    #[error(
        "the worker there is not the one that the URL's fingerprint names. Get the URL again from its administrator, \
         by a way that you trust"
    )]
    Fingerprint,
    #[error(
        "this workspace is not on its allow-list. Send its administrator this workspace's identity (`hadal identity`)"
    )]
    NotAllowed,
    #[error("its worker is of an older version, which cannot do this. Ask its administrator to upgrade hadal-worker")]
    Older,
    #[error("its worker is of a later version, which this one cannot work with. Upgrade Hadal on this computer")]
    Later,
    #[error("the attestation belongs to another connection")]
    Unattested,
}

/// TLS reads a few kilobytes at a time, and without the buffer each would be a system call.
pub(crate) type Socket = TlsStream<BufReader<TcpStream>>;

type Received<M> = Result<(M, Bytes), ChannelError>;

/// Keys for the request that follows them.
#[derive(Clone, Copy)]
pub enum Release<'a> {
    Tables(&'a [TableKeys]),
    /// Those of some strands, for a re-encryptor, in its own encoding.
    Strands(&'a Zeroizing<Vec<u8>>),
    /// Those of contributions, which the owner's own worker keeps.
    Delegated(&'a [SegmentKey]),
}

pub struct Channel {
    frames: Framed<Socket, LengthDelimitedCodec>,
    binding: Binding,
    pub(crate) greeting: Greeting,
}

fn framed(message: &impl Serialize, payload: &[u8]) -> Result<Bytes, ChannelError> {
    let json = serde_json::to_vec(message).map_err(|_| ChannelError::Protocol)?;
    let mut frame = BytesMut::with_capacity(4 + json.len() + payload.len());
    frame.put_u32(json.len() as u32);
    frame.put_slice(&json);
    frame.put_slice(payload);
    Ok(frame.freeze())
}

/// `level` is the sender's.
fn unframed<M: DeserializeOwned>(frame: Option<io::Result<BytesMut>>, level: u32) -> Received<M> {
    let mut frame = match frame {
        Some(Err(error)) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error.into()),
        Some(Ok(frame)) => frame.freeze(),
        _ => return Err(ChannelError::Closed),
    };
    let length = frame.try_get_u32().map_err(|_| ChannelError::Protocol)? as usize;
    let json = frame.get(..length).ok_or(ChannelError::Protocol)?;
    let unknown = if level > LEVEL { ChannelError::Later } else { ChannelError::Protocol };
    let message = serde_json::from_slice(json).map_err(|_| unknown)?;
    Ok((message, frame.split_off(length)))
}

fn codec() -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(MAX_FRAME_BYTES).new_codec()
}

/// What [`Channel::receive`] makes of the bytes that have arrived, for fuzzing without a connection.
pub fn take_frame<M: DeserializeOwned>(arrived: &mut BytesMut) -> Result<(M, Bytes), ChannelError> {
    unframed(codec().decode_eof(arrived).transpose(), LEVEL)
}

impl Channel {
    pub(crate) fn new(stream: Socket, binding: Binding) -> Self {
        Self { frames: Framed::new(stream, codec()), binding, greeting: Greeting::default() }
    }

    /// Of the worker that this end connected to.
    pub fn greeting(&self) -> &Greeting {
        &self.greeting
    }

    pub fn into_line(self) -> Line {
        let parts = self.frames.into_parts();
        let (reader, writer) = tokio::io::split(parts.io);
        Line { reader: AsyncReadExt::chain(io::Cursor::new(parts.read_buf), reader), writer }
    }

    pub fn into_stream(self) -> impl AsyncRead + AsyncWrite + Send + Unpin {
        let Line { reader, writer } = self.into_line();
        tokio::io::join(reader, writer)
    }

    pub fn binding(&self) -> Binding {
        self.binding
    }

    pub async fn send(&mut self, message: &impl Serialize, payload: &[u8]) -> Result<(), ChannelError> {
        Ok(self.frames.send(framed(message, payload)?).await?)
    }

    /// Safe to cancel: a frame that has partly arrived is kept.
    pub async fn receive<M: DeserializeOwned>(&mut self) -> Result<(M, Bytes), ChannelError> {
        unframed(self.frames.next().await, self.greeting.level)
    }

    /// For sending and receiving at once, as both ends must if both have much to send.
    pub fn halves<M: Serialize + DeserializeOwned + Send>(
        &mut self,
    ) -> (impl Sink<(M, Bytes), Error = ChannelError> + Send + Unpin, impl Stream<Item = Received<M>> + Send + Unpin)
    {
        let (level, (sink, frames)) = (self.greeting.level, (&mut self.frames).split());
        let sink = sink.with(|(message, payload): (M, Bytes)| std::future::ready(framed(&message, &payload)));
        (sink, frames.map(move |frame| unframed(Some(frame), level)))
    }

    /// The one way by which data keys reach a site.
    pub async fn release_keys(&mut self, attested: &Attested, keys: Release<'_>) -> Result<(), ChannelError> {
        if *attested.binding() != self.binding {
            return Err(ChannelError::Unattested);
        }
        let keys: Vec<_> = match keys {
            Release::Tables(tables) => {
                tables.iter().flat_map(|table| std::iter::once(&table.description).chain(&table.segments)).collect()
            }
            Release::Delegated(keys) => keys.iter().collect(),
            Release::Strands(keys) => return self.send(&Request::Keys, keys).await,
        };
        let payload = Zeroizing::new(keys.iter().map(|key| &key.expose()[..]).collect::<Vec<_>>().concat());
        self.send(&Request::Keys, &payload).await
    }
}

impl TableKeys {
    /// Takes one table's keys off the front of what [`Channel::release_keys`] sent.
    pub fn take(released: &mut &[u8], manifest: &Manifest) -> Option<Self> {
        let mut next = || {
            let (key, rest) = released.split_first_chunk::<KEY_BYTES>()?;
            *released = rest;
            Some(SegmentKey::from_released(key))
        };
        Some(Self { description: next()?, segments: manifest.segments.iter().map(|_| next()).collect::<Option<_>>()? })
    }
}
