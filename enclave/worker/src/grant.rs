//! As a re-encryptor: waiting for the site that a grant names, and converting what it sends.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use bytes::Bytes;
use hadal_ciphertext_site::fault;
use hadal_crypto::PublicIdentity;
use hadal_protocol::{
    BatchDecoder, BatchEncoder, Channel, ChannelError, Fault, Grant, PIECE_BYTES, Reply, Request, Ticket, Usage,
};
use hadal_reencryptor::Converter;
use tokio::sync::oneshot;

use crate::threads::{blocking, held};

/// The grants whose sites have yet to come.
#[derive(Default)]
pub(crate) struct Grants(Mutex<Vec<(Grant, oneshot::Sender<Channel>)>>);

impl Grants {
    /// A grant ends with the connection that brought it.
    fn open(&self) -> MutexGuard<'_, Vec<(Grant, oneshot::Sender<Channel>)>> {
        let mut grants = held(&self.0);
        grants.retain(|(_, arrival)| !arrival.is_closed());
        grants
    }

    pub(crate) fn add(&self, grant: Grant) -> oneshot::Receiver<Channel> {
        let (arrival, arrived) = oneshot::channel();
        self.open().push((grant, arrival));
        arrived
    }

    pub(crate) fn expects(&self, site: &PublicIdentity) -> bool {
        self.open().iter().any(|(grant, _)| grant.guest == *site)
    }

    pub(crate) fn redeem(&self, site: PublicIdentity, ticket: Ticket) -> Option<oneshot::Sender<Channel>> {
        let mut grants = self.open();
        let at = grants.iter().position(|(grant, _)| grant.guest == site && grant.ticket == ticket)?;
        Some(grants.swap_remove(at).1)
    }
}

/// Whatever goes wrong, the site sees only its connection close. The reason is for the workspace.
pub(crate) async fn serve(
    mut converter: Converter,
    arrived: oneshot::Receiver<Channel>,
    most_bytes: usize,
) -> Result<Usage, Fault> {
    let lost = |_: ChannelError| Fault::Detour("the site broke off".to_owned());
    let first = async {
        let mut site = arrived.await.map_err(|_| ChannelError::Closed)?;
        piece(&mut site).await.map(|first| (site, first))
    };
    let mut first = std::pin::pin!(first);
    let (mut site, mut next) = loop {
        if let std::task::Poll::Ready(first) = futures::poll!(&mut first) {
            break first.map_err(lost)?;
        }
        let has_more;
        (has_more, converter) = blocking(move || Ok((converter.speculate(), converter))).await?;
        if !has_more {
            break first.await.map_err(lost)?;
        }
    };

    let (started, mut bytes, mut answer) = (Instant::now(), 0, Vec::new());
    let (mut decoder, mut encoder) =
        (BatchDecoder::default(), BatchEncoder::new(&converter.schema()).map_err(Fault::refused)?);
    let (step, converter) = (converter.step_rows(), Arc::new(Mutex::new(converter)));
    while let Some(piece) = next {
        bytes += piece.len() as u64;
        for batch in decoder.decode(piece).map_err(Fault::refused)? {
            for start in (0..batch.num_rows()).step_by(step) {
                let (rows, converter) =
                    (batch.slice(start, step.min(batch.num_rows() - start)), Arc::clone(&converter));
                let convert = move || held(&converter).convert(&rows).map_err(fault);
                answer.extend(encoder.encode(&blocking(convert).await?).map_err(Fault::refused)?);
            }
        }
        if answer.len() > most_bytes {
            return Err(Fault::Memory);
        }
        next = self::piece(&mut site).await.map_err(lost)?;
    }
    answer.extend(encoder.finish().map_err(Fault::refused)?);
    for piece in answer.chunks(PIECE_BYTES) {
        site.send(&Reply::Piece, piece).await.map_err(lost)?;
    }
    site.send(&Reply::Done, &[]).await.map_err(lost)?;
    Ok(Usage { bytes, seconds: started.elapsed().as_secs_f64() })
}

async fn piece(site: &mut Channel) -> Result<Option<Bytes>, ChannelError> {
    let (Request::Piece, piece) = site.receive().await? else { return Err(ChannelError::Protocol) };
    Ok(Some(piece).filter(|piece| !piece.is_empty()))
}
