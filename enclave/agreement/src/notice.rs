//! What members have said: their signatures, the versions that they have published, and withdrawals. Each notice stands
//! by its own signature, so it may come by any way and in any order.

use std::sync::Arc;

use hadal_crypto::{Digest, PublicIdentity, Sealed, Signed};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::statement::Said;
use crate::{CLOCK_SLACK, Contribution, Document, Ground, Method, Refusal, Statement, Table};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub collaboration: Digest,
    /// Milliseconds since 1970.
    pub at: u64,
    pub act: Act,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Drafted(Digest),
    Signed(Digest),
    /// With its reason, under the collaboration's key.
    Declined(Digest, Sealed),
    Published(Publication),
    Withdrew,
    /// It has signed an amendment that leaves this member out. That member is sent no more than this of it.
    LeftOut(PublicIdentity),
}

/// One version of a contribution, pinned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Publication {
    pub layout: Digest,
    pub version: u64,
    /// Random. It ties each segment to this version.
    pub salt: Digest,
    /// On enclaves: a commitment to its key.
    pub key: Option<Digest>,
    pub segments: Vec<SegmentPin>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SegmentPin {
    /// Its file's, or on shares each party's.
    pub parts: Vec<Digest>,
    /// On shares: each share's, which both of its holders check.
    pub shares: Vec<Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Stance {
    Waiting,
    Signed,
    Declined,
    Withdrawn,
}

/// Those that have been verified.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notices(Vec<(Statement<Notice>, Notice)>);

impl Said for Notice {
    const KIND: Signed = Signed::Notice;
}

impl Publication {
    /// A file is pinned by the digests of its pieces of this size, so that a reader need hash only what it reads.
    pub const PIECE_BYTES: usize = 1 << 16;

    pub fn index(file: &[u8]) -> Vec<u8> {
        file.chunks(Self::PIECE_BYTES).flat_map(|piece| Digest::of(piece).0).collect()
    }

    pub fn context(&self, segment: usize) -> Vec<u8> {
        [&self.salt.0[..], &(segment as u64).to_be_bytes()].concat()
    }

    fn fits(&self, document: &Document, table: &Table, own: &Contribution) -> bool {
        let (parts, shares) = if document.terms().on == Method::Shares { (3, 3) } else { (1, 0) };
        let is_whole = |segment: &SegmentPin| (segment.parts.len(), segment.shares.len()) == (parts, shares);
        self.version > 0 && self.segments.len() == table.segments(own).1 && self.segments.iter().all(is_whole)
    }
}

impl Notices {
    pub fn all(&self) -> Vec<Statement<Notice>> {
        self.0.iter().map(|(statement, _)| statement.clone()).collect()
    }

    fn has(&self, statement: &Statement<Notice>) -> bool {
        self.by(statement.signer).any(|(known, _)| known.text == statement.text)
    }

    /// The latest first.
    pub fn by(&self, member: PublicIdentity) -> impl Iterator<Item = (&Statement<Notice>, &Notice)> {
        self.0.iter().rev().filter(move |(own, _)| own.signer == member).map(|(own, notice)| (own, notice))
    }

    /// A signature cannot be taken back but by withdrawing. A refusal can.
    pub fn stance(&self, member: PublicIdentity, agreement: Digest) -> Stance {
        let has = |is_it: &dyn Fn(&Act) -> bool| self.by(member).any(|(_, notice)| is_it(&notice.act));
        match () {
            () if has(&|act| matches!(act, Act::Withdrew)) => Stance::Withdrawn,
            () if self.has_signed(member, agreement) => Stance::Signed,
            () if has(&|act| matches!(act, Act::Declined(own, _) if *own == agreement)) => Stance::Declined,
            () => Stance::Waiting,
        }
    }

    pub fn has_signed(&self, member: PublicIdentity, agreement: Digest) -> bool {
        self.by(member).any(|(_, notice)| matches!(notice.act, Act::Signed(own) if own == agreement))
    }

    pub fn has_left_out(&self, member: PublicIdentity, other: PublicIdentity) -> bool {
        self.by(member).any(|(_, notice)| matches!(notice.act, Act::LeftOut(own) if own == other))
    }

    pub fn withdrawn(&self, document: &Document) -> Option<PublicIdentity> {
        let mut members = document.terms().members.iter().map(|member| member.identity);
        members.find(|member| self.stance(*member, document.digest) == Stance::Withdrawn)
    }

    pub fn in_force<'a>(&self, documents: &'a [Arc<Document>]) -> Option<&'a Arc<Document>> {
        let is_signed = |own: &&Arc<Document>| {
            own.terms().members.iter().all(|member| self.has_signed(member.identity, own.digest))
        };
        documents.iter().filter(is_signed).max_by_key(|own| (own.agreement.version, own.digest))
    }

    /// The one in force, and those that would take its place.
    pub fn live(&self, documents: &[Arc<Document>]) -> Vec<Arc<Document>> {
        let rank = |own: &Arc<Document>| (own.agreement.version, own.digest);
        let (least, mut live) = (self.in_force(documents).map(rank), documents.to_vec());
        live.retain(|own| Some(rank(own)) >= least);
        live.sort_by_key(rank);
        live
    }

    /// The latest, with its time.
    pub fn publication(
        &self,
        member: PublicIdentity,
        layout: Digest,
    ) -> Option<(&Statement<Notice>, &Publication, u64)> {
        self.by(member).find_map(|(statement, notice)| match &notice.act {
            Act::Published(own) if own.layout == layout => Some((statement, own, notice.at)),
            _ => None,
        })
    }

    /// The latest version of a network, and the members that have published only earlier ones. A run takes one version from
    /// all, changed or not, since two members that published alone would show an edge between them.
    pub fn round(&self, document: &Document) -> (u64, Vec<PublicIdentity>) {
        let terms = document.terms();
        let tables = terms.tables.iter().filter(|_| terms.network.is_some());
        let versions = Vec::from_iter(tables.flat_map(|table| {
            terms.contributions(table).filter_map(|(number, own)| {
                let member = terms.members[number].identity;
                Some((member, self.publication(member, document.layout(table, own))?.1.version))
            })
        }));
        let latest = versions.iter().map(|(_, version)| *version).max().unwrap_or(0);
        (latest, versions.into_iter().filter(|(_, version)| *version < latest).map(|(member, _)| member).collect())
    }

    /// Whether the member may publish that version at that time.
    pub fn may_publish(
        &self,
        document: &Document,
        member: PublicIdentity,
        layout: Digest,
        version: u64,
        at: u64,
    ) -> Result<(), Refusal> {
        let (table, own) = document.contribution(member, layout).ok_or(Ground::Update.of(member))?;
        let before = self.publication(member, layout);
        let (last, since) = before.map_or((1, document.agreement.since), |(_, last, at)| (last.version, at));
        let periods = own.updates.of(at).saturating_sub(own.updates.of(since)).max(0);
        let is_allowed = at.saturating_add(CLOCK_SLACK) >= since && version.saturating_sub(last) <= periods as u64;
        let catches_up = before.is_some() && (last.saturating_add(1)..=self.round(document).0).contains(&version);
        (is_allowed || catches_up).then_some(()).ok_or(Ground::Update.of_table(member, document.tag(table)))
    }

    /// Returns the notice if it is new. One about an agreement that is not among these is passed over.
    pub fn judge(
        &self,
        statement: &Statement<Notice>,
        documents: &[Arc<Document>],
        now: u64,
    ) -> Result<Option<Notice>, Refusal> {
        let member = statement.signer;
        // First, since nearly all are known, and finding what is live takes a look at every signature.
        if self.has(statement) {
            return Ok(None);
        }
        let mut own =
            Vec::from_iter(self.live(documents).into_iter().filter(|own| own.terms().member_of(member).is_some()));
        if own.is_empty() {
            return Ok(None);
        }
        let notice = statement.open().filter(|notice| notice.collaboration == own[0].agreement.collaboration);
        let notice = notice.ok_or(Ground::Unsigned.of(member))?;
        let is_new = match &notice.act {
            Act::Withdrew => self.stance(member, own[0].digest) != Stance::Withdrawn,
            Act::LeftOut(other) => {
                !self.has_left_out(member, *other) && own.iter().any(|own| own.terms().member_of(*other).is_some())
            }
            Act::Drafted(agreement) | Act::Signed(agreement) | Act::Declined(agreement, _) => {
                let is_alike = |act: &Act| match (act, &notice.act) {
                    (Act::Drafted(own), Act::Drafted(_))
                    | (Act::Signed(own), Act::Signed(_))
                    | (Act::Declined(own, _), Act::Declined(..)) => own == agreement,
                    _ => false,
                };
                own.iter().any(|own| own.digest == *agreement)
                    && !self.by(member).any(|(_, known)| is_alike(&known.act))
            }
            Act::Published(new) => {
                own.retain(|own| {
                    own.contribution(member, new.layout).is_some_and(|(table, part)| new.fits(own, table, part))
                });
                let last = self.publication(member, new.layout).map_or(0, |(_, last, _)| last.version);
                let Some(document) = own.first().filter(|_| new.version >= last) else { return Ok(None) };
                if notice.at > now.saturating_add(CLOCK_SLACK) {
                    return Err(Ground::Clock.of(member));
                }
                // A second text for one version would swap the data unseen.
                self.may_publish(
                    document,
                    member,
                    new.layout,
                    if new.version == last { u64::MAX } else { new.version },
                    notice.at,
                )?;
                true
            }
        };
        Ok(is_new.then_some(notice))
    }

    /// For one that has been judged.
    pub fn add(&mut self, statement: Statement<Notice>, notice: Notice) {
        if let Act::Published(new) = &notice.act {
            if self.publication(statement.signer, new.layout).is_some_and(|(_, last, _)| last.version >= new.version) {
                return;
            }
            let is_older = |act: &Act| matches!(act, Act::Published(old) if old.layout == new.layout);
            self.0.retain(|(own, old)| own.signer != statement.signer || !is_older(&old.act));
        }
        if !self.has(&statement) {
            self.0.push((statement, notice));
        }
    }

    /// Takes those that are new, and passes over the rest. Returns whether there were any.
    pub fn absorb(&mut self, statements: Vec<Statement<Notice>>, documents: &[Arc<Document>], now: u64) -> bool {
        let mut is_changed = false;
        for statement in statements {
            if let Ok(Some(notice)) = self.judge(&statement, documents, now) {
                self.add(statement, notice);
                is_changed = true;
            }
        }
        is_changed
    }
}
