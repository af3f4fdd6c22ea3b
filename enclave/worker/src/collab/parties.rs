//! On shares: three members' workers each fetch their part of every contribution, and run the program together.

use std::sync::Arc;

use bytes::Bytes;
use hadal_agreement::{Approved, Checked, Ground, Message, Refusal, SegmentPin};
use hadal_crypto::Sealed;
use hadal_machine::Halt;
use hadal_oblivious_site::Layout;
use hadal_shares_site::segment::Parts;
use hadal_shares_site::{PARTIES, Schedules, Seat, shared as dealt};
use tokio::sync::{mpsc, oneshot};

use super::keeper::Keeper;
use super::link::Link;
use super::mesh::Mesh;
use super::run::refusal;
use super::{blocking, vault};
use crate::oblivious::reserve;
use crate::party::{Lines, MEETING_TIME};
use crate::server::Shared;

/// One segment of one contribution.
#[derive(Clone)]
struct Wanted {
    checked: Arc<Checked>,
    table: usize,
    member: usize,
    pins: SegmentPin,
    context: Vec<u8>,
    /// Its place among all of its table's.
    place: usize,
}

impl Wanted {
    fn unpinned(&self, approved: &Approved) -> Refusal {
        refusal(approved, Halt::Damaged(self.checked.program.tables[self.table].name.clone()).into(), self.member)
    }

    /// Whether it is this party's part of one and the same table as the others' are.
    fn is_sound(&self, party: usize, part: &[u8]) -> bool {
        let (declared, facts) = (&self.checked.program.tables[self.table], &self.checked.facts[self.table]);
        let layout = Layout::of(&declared.shapes, &facts.stored.shapes[self.place], true);
        Parts::of(&layout, &self.context).digests(&layout, party, part)
            == Some([party, (party + 1) % PARTIES].map(|share| self.pins.shares[share]))
    }

    async fn part(self, keeper: &Arc<Keeper>, approved: &Arc<Approved>, party: usize) -> Result<vault::Part, Refusal> {
        let (pin, own, member) =
            (self.pins.parts[party], Arc::clone(keeper), &approved.document.terms().members[self.member]);
        match blocking(move || Ok(own.vault.part(pin))).await? {
            Some(part) => return Ok(part),
            None if member.identity == keeper.owner => return Err(self.unpinned(approved)),
            None => {}
        }
        let mut link = Link::to(keeper, member).await?;
        let sealed = Sealed(link.fetch(pin).await?.into());
        link.put_back(keeper);
        let (keeper, approved) = (Arc::clone(keeper), Arc::clone(approved));
        blocking(move || {
            let part = keeper.worker.open(&pin.0, &sealed).ok().filter(|part| self.is_sound(party, part));
            part.map(|part| keeper.vault.keep_part(pin, &part, false)).transpose()?;
            keeper.vault.part(pin).ok_or_else(|| self.unpinned(&approved))
        })
        .await
    }
}

pub(super) async fn take_part(shared: &Arc<Shared>, mesh: &mut Mesh, checked: Arc<Checked>) -> Result<(), Refusal> {
    let (keeper, approved, shared) = (Arc::clone(&mesh.keeper), Arc::clone(&mesh.approved), Arc::clone(shared));
    let parties = approved.document.terms().numbers(&approved.document.terms().parties);
    let Some(party) = parties.iter().position(|member| *member == mesh.me) else { return Ok(()) };
    mesh.begin().await?;
    let fetching = async {
        let mut tables = Vec::new();
        for (table, publications) in approved.publications.iter().enumerate() {
            let mut segments = Vec::new();
            for (member, publication) in publications {
                for (number, pins) in publication.segments.iter().enumerate() {
                    let wanted = Wanted {
                        checked: Arc::clone(&checked),
                        table,
                        member: *member,
                        pins: pins.clone(),
                        context: publication.context(number),
                        place: segments.len(),
                    };
                    segments.push((wanted.clone().part(&keeper, &approved, party).await?, wanted));
                }
            }
            tables.push(segments);
        }
        Ok(tables)
    };
    let tables = mesh.during(fetching).await?;
    // One may have had far more to fetch than another.
    for member in &parties {
        mesh.send(*member, Message::Ready, Bytes::new()).await?;
    }
    mesh.until(|mesh| parties.iter().all(|member| mesh.ready.contains(member))).await?;
    let work = async move {
        let [previous, next] =
            [PARTIES - 1, 1].map(|step| &approved.document.terms().members[parties[(party + step) % PARTIES]]);
        let ((arrival, arrived), lost) = (oneshot::channel(), || Ground::Offline.of(previous.identity));
        keeper.rings.put((approved.run, previous.url().map_err(|_| lost())?.fingerprint), arrival);
        let mut link = Link::open(&keeper, next).await?;
        link.send(&Message::Ring(approved.run), &[]).await?;
        let previous = tokio::time::timeout(MEETING_TIME, arrived).await.ok().and_then(Result::ok).ok_or_else(lost)?;
        // The parties stop once the other end of this is dropped.
        let (output, _running) = mpsc::channel(1);
        let lines = Lines::new(party, [previous, link.channel], output, Default::default());
        blocking(move || {
            let damaged = std::cell::Cell::new(0);
            let _memory = reserve(&shared, checked.widest)
                .ok()
                .filter(|memory| memory.size() >= 2 * checked.widest)
                .ok_or(Ground::Memory)?;
            let contexts =
                Vec::from_iter(tables.iter().map(|own| own.iter().map(|(_, wanted)| wanted.context.clone()).collect()));
            let stored = |table: usize, segment: usize, bytes| {
                let (part, wanted) = &tables[table][segment];
                damaged.set(wanted.member);
                part.read(bytes).ok_or_else(|| Halt::Damaged(checked.program.tables[table].name.clone()))
            };
            // The parties are members, and know the parameters.
            let (constants, schedules, mut blocks) = (dealt(&approved.words, || 0), Schedules::default(), Vec::new());
            let (link, constants) = (Box::new(lines), &constants[party]);
            let seat = Seat {
                number: party,
                link,
                work: approved.run,
                constants,
                contexts: &contexts,
                stored: &stored,
                schedules: &schedules,
            };
            let mut take = |block| {
                blocks.push(block);
                Ok(())
            };
            let outcome = hadal_shares_site::run(&checked.program, &Vec::from_iter(&checked.facts), seat, &mut take);
            outcome.map(|()| blocks).map_err(|failure| refusal(&approved, failure, damaged.get()))
        })
        .await
    };
    let blocks = mesh.during(work).await?;
    mesh.deliver(&blocks).await
}
