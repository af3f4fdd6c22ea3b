//! On enclaves: every member runs the same program, as far as its own rows go, and sends what each `Gather` calls for.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;
use hadal_agreement::{Approved, AtMember, Checked, Crossing, Ground, Message, Refusal};
use hadal_crypto::SeriesOpener;
use hadal_machine::{Blocks, EnclaveMachine, Halt, Machine};
use hadal_oblivious_site::{Answer, AnswerBlock, Layout, Part, Plane, compute_part};
use tokio::sync::mpsc;

use super::keeper::Keeper;
use super::mesh::Mesh;
use super::run::refusal;
use super::{blocking, vault};
use crate::oblivious::Workshop;
use crate::server::Shared;

struct Segment {
    table: String,
    part: vault::Part,
    opener: SeriesOpener,
}

#[derive(Clone)]
pub(super) struct Holdings {
    checked: Arc<Checked>,
    /// This member's own, of each of the program's tables.
    segments: Vec<Vec<Arc<Segment>>>,
}

struct StoredPlane(Arc<Segment>, Plane);

impl Blocks for StoredPlane {
    fn fetch(&self, block: usize) -> Result<Vec<u8>, Halt> {
        let (Segment { table, part, opener }, (number, bytes)) = (&*self.0, self.1.block(block));
        part.read(bytes)
            .and_then(|sealed| opener.open_at(number, sealed).ok())
            .ok_or_else(|| Halt::Damaged(table.clone()))
    }
}

impl Holdings {
    /// Blocks.
    pub(super) fn open(
        keeper: &Keeper,
        approved: &Approved,
        checked: &Arc<Checked>,
        me: usize,
    ) -> Result<Self, Refusal> {
        let (document, mut all) = (&approved.document, Vec::new());
        let AtMember { facts, .. } =
            checked.at(document.terms(), me).map_err(|fault| Ground::Plan(fault.to_string()))?;
        for ((declared, facts), publications) in checked.program.tables.iter().zip(&facts).zip(&approved.publications) {
            let mut segments = Vec::new();
            for (_, publication) in publications.iter().filter(|(member, _)| *member == me) {
                let key = keeper.key_of(publication).ok_or(Ground::Asleep.of(keeper.owner))?;
                for (number, (pins, shape)) in publication.segments.iter().zip(&facts.stored.shapes).enumerate() {
                    let (layout, table) = (Layout::of(&declared.shapes, shape, true), declared.name.clone());
                    let part = keeper.vault.part(pins.parts[0]).filter(|part| part.bytes == layout.bytes);
                    let part = part.ok_or_else(|| refusal(approved, Halt::Damaged(table.clone()).into(), me))?;
                    segments.push(Arc::new(Segment {
                        table,
                        part,
                        opener: key.open_blocks(&layout.context(&publication.context(number))),
                    }));
                }
            }
            all.push(segments);
        }
        Ok(Self { checked: Arc::clone(checked), segments: all })
    }
}

fn loaded(machine: &EnclaveMachine, blocks: Vec<AnswerBlock>) -> Option<Answer> {
    let AnswerBlock { shapes, flags, planes } = blocks.first()?;
    let column =
        |at: usize| machine.concat(&Vec::from_iter(blocks.iter().map(|block| machine.load(&block.planes[at]))));
    Some(Answer {
        shapes: shapes.clone(),
        flags: machine.load(&[*flags]),
        columns: (0..planes.len()).map(column).collect(),
        sizes: Vec::new(),
    })
}

/// The blocks of this member's rows for a crossing, or with none of the answer.
async fn compute(
    shared: &Arc<Shared>,
    mesh: &mut Mesh,
    holdings: &Holdings,
    crossing: Option<Crossing>,
) -> Result<Vec<Vec<u8>>, Refusal> {
    let (approved, Holdings { checked, segments }, me) = (Arc::clone(&mesh.approved), holdings.clone(), mesh.me);
    let steps = &checked.program.steps;
    let gathers = checked.gathers_under(crossing.as_ref().map_or(steps.len() - 1, |own| steps[own.step].inputs[0]));
    mesh.until(|mesh| mesh.has_rows(&gathers)).await?;
    let sent = Vec::from_iter(gathers.into_iter().map(|step| (step, mesh.take_rows(step))));
    // The machine stops once the other end of this is dropped.
    let (output, _running) = mpsc::channel(1);
    let workshop = Workshop::new(Arc::clone(shared), checked.widest, output);
    let work = async move {
        let turn = Arc::clone(&workshop.shared.machine).lock_owned().await;
        blocking(move || {
            let (_turn, Approved { document, words, .. }) = (turn, &*approved);
            let (machine, _memory) = workshop.machine().map_err(|_| Ground::Memory)?;
            let (machine, failed) = (machine.with_constants(words.clone()), |failure| refusal(&approved, failure, me));
            let AtMember { facts, bounds, open } =
                checked.at(document.terms(), me).map_err(|fault| failed(fault.into()))?;
            let load = |sent: Vec<_>| Vec::from_iter(sent.into_iter().filter_map(|blocks| loaded(&machine, blocks)));
            let received = BTreeMap::from_iter(sent.into_iter().map(|(step, sent)| (step, load(sent))));
            let received = |step| received.get(&step).cloned().unwrap_or_default();
            let part = Part {
                bounds: &bounds,
                open: &open,
                received: &received,
                sends: crossing.as_ref().map(|own| (own.step, Some(&own.form))),
            };
            let planes = |table: usize, segment: usize, plane: &Plane| {
                EnclaveMachine::stored(
                    Arc::new(StoredPlane(Arc::clone(&segments[table][segment]), *plane)),
                    plane.rows,
                    plane.width(),
                )
            };
            let rows =
                compute_part(&checked.program, &Vec::from_iter(&facts), &machine, &planes, &part).map_err(failed)?;
            let mut blocks = Vec::new();
            let mut take = |block: AnswerBlock| {
                blocks.push(block.encode());
                Ok(())
            };
            rows.reveal(&machine, &mut take).map_err(|halt| failed(halt.into()))?;
            Ok(blocks)
        })
        .await
    };
    mesh.during(work).await
}

pub(super) async fn take_part(shared: &Arc<Shared>, mesh: &mut Mesh, holdings: Holdings) -> Result<(), Refusal> {
    let (approved, me) = (Arc::clone(&mesh.approved), mesh.me);
    let incoming = approved.crossings().iter().filter(|own| own.receivers(approved.asker).contains(&me));
    // They wait in memory until they are read.
    if incoming.map(|own| own.form.bytes()).sum::<u64>() > shared.settings.memory_limit as u64 / 4 {
        return Err(Ground::Memory.into());
    }
    for crossing in approved.crossings().iter().filter(|own| own.from == me) {
        for block in compute(shared, mesh, &holdings, Some(crossing.clone())).await?.into_iter().map(Bytes::from) {
            for receiver in crossing.receivers(approved.asker) {
                mesh.send(receiver, Message::Rows(crossing.step), block.clone()).await?;
            }
        }
    }
    if me == approved.asker {
        let blocks = compute(shared, mesh, &holdings, None).await?;
        mesh.deliver(&blocks).await?;
    }
    Ok(())
}
