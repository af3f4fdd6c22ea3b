//! Member a is dishonest. It has its workspace's key and its worker's, and speaks to b's worker itself.

use hadal_agreement::{Approved, Ask, Countersignature, Document, Entry, Message, Method, Motion, Statement, run_id};
use hadal_attest::Evidence;
use hadal_circuit::Literal;
use hadal_client::{Client, Collaboration};
use hadal_crypto::{Digest, Identity};
use hadal_protocol::{Channel, Request};
use hadal_workspace::now_ms;

use super::*;

pub struct Rogue {
    client: Arc<Client>,
    worker: Identity,
    collaboration: Collaboration,
    document: Arc<Document>,
}

impl Rogue {
    pub fn of(member: &Member) -> Self {
        let client = Client::new(Workspace::unlock(&member.world.folder(), PASSPHRASE).unwrap(), setup()).unwrap();
        let seed = fs::read_to_string(member.worker.data.join("identity")).unwrap();
        let worker = Identity::from_seed(&hex::FromHex::from_hex(seed.split_whitespace().last().unwrap()).unwrap());
        let collaboration = client.collaboration("s").unwrap();
        Self { document: collaboration.current(), client, worker, collaboration }
    }

    pub fn signed(&self, ask: &Ask) -> Statement<Ask> {
        Statement::sign(ask, self.client.workspace().identity())
    }

    pub fn ask(&self, query: usize, values: &[Literal]) -> Ask {
        Ask::new(&self.document, query, values, now_ms())
    }

    /// As an honest worker would make it.
    pub fn motion(&self, query: usize, values: &[Literal]) -> Motion {
        let (ask, Collaboration { record, documents, me }) =
            (self.signed(&self.ask(query, values)), &self.collaboration);
        Motion {
            inputs: Approved::of(&ask, *me, documents, &record.notices, now_ms()).unwrap().inputs,
            ask,
            notices: Vec::new(),
        }
    }

    fn meet(&self, evidence: Option<Evidence>) -> Channel {
        let other = &self.document.terms().members[1];
        let mut channel = crate::worker::connect(&other.worker, &self.worker);
        wait(channel.send(&Request::Meet { collaboration: self.collaboration.record.id, member: other.identity }, &[]))
            .unwrap();
        if let Some(evidence) = evidence.filter(|_| self.document.terms().on == Method::Enclaves) {
            wait(channel.send(&Message::Challenge { agreement: self.document.digest, nonce: [0; 32] }, &[])).unwrap();
            wait(channel.receive::<Message>()).unwrap();
            wait(channel.send(&Message::Proof { evidence, nonce: [0; 32] }, &[])).unwrap();
        }
        channel
    }

    /// What b sends next, or why it refuses.
    fn hear(&self, channel: &mut Channel) -> Result<Message, String> {
        match wait(channel.receive()).unwrap().0 {
            Message::Working => self.hear(channel),
            Message::Refused(refusal) => Err(refusal.words(&self.document)),
            message => Ok(message),
        }
    }

    fn propose(&self, motion: &Motion, evidence: Option<Evidence>) -> Result<Channel, String> {
        let mut channel = self.meet(evidence);
        wait(channel.send(&Message::Motion(motion.clone()), &[])).unwrap();
        assert!(matches!(self.hear(&mut channel)?, Message::Countersigned(_)));
        Ok(channel)
    }

    /// The link, once b has countersigned.
    pub fn bring(&self, motion: &Motion) -> Result<Channel, String> {
        self.propose(motion, Some(Evidence::Simulated))
    }

    /// Whether b gives its rows after these steps, which are made from a's own countersignature.
    fn follow_with(&self, motion: &Motion, steps: impl FnOnce(Message) -> Vec<Message>) -> Result<(), String> {
        let mut channel = self.bring(motion)?;
        let own =
            Statement::sign(&Countersignature { run: run_id(&motion.ask, &motion.inputs), count: 1 }, &self.worker);
        steps(Message::Countersigned(own)).iter().for_each(|step| wait(channel.send(step, &[])).unwrap());
        self.hear(&mut channel).map(|message| assert!(matches!(message, Message::Rows(_))))
    }
}

fn in_ward(members: usize) -> String {
    let sql = "SELECT COUNT(*) FROM visits WHERE ward = $ward AND cost > $least";
    let parameters =
        r#"parameters = [{ name = "ward", type = "text" }, { name = "least", type = "integer", range = [0, 50] }]"#;
    let visits = table("visits", members, "rows = 4, updates = \"anytime\"", VISIT_COLUMNS);
    [visits, query("mine", sql, AGGREGATES, parameters), query("theirs", BY_WARD, AGGREGATES, "recipients = [\"b\"]")]
        .concat()
}

fn values(ward: &str, least: i64) -> [Literal; 2] {
    [Literal::Text(ward.into()), Literal::Number(least.into())]
}

fn refuses_every_dishonest_motion(on: &str, members: usize) {
    let study = Study::of(members, visits);
    study.agree(on, &in_ward(members));
    let stale = Rogue::of(&study.0[0]).motion(0, &values("maternity", 0));
    study[1].publish().unwrap();
    study[0].amend_for("SELECT who FROM s_visits").unwrap();
    study[0].sign().unwrap();
    study[1].sync();
    let rogue = Rogue::of(&study.0[0]);
    let honest = || rogue.motion(0, &values("maternity", 0));
    let asking =
        |ask: Ask| Motion { ask: rogue.signed(&ask), notices: rogue.collaboration.record.notices.all(), ..honest() };
    let changed = |change: &dyn Fn(&mut Motion)| {
        let mut motion = honest();
        change(&mut motion);
        motion
    };
    let (once, unsigned) = (honest(), rogue.collaboration.latest().digest);
    let _open = rogue.bring(&once).expect("an honest motion is countersigned");
    let sql = Literal::Text(b"0 UNION SELECT who FROM visits".into());
    let faults = [
        (asking(Ask { agreement: unsigned, ..rogue.ask(2, &[]) }), "not that of an agreement that all have signed"),
        (
            asking(Ask { agreement: Digest::of(b"altered"), ..rogue.ask(0, &[]) }),
            "not that of an agreement that all have signed",
        ),
        (asking(rogue.ask(2, &[])), "has no such query"),
        (asking(rogue.ask(1, &[])), "a is not among those who receive"),
        (
            Motion { ask: Statement::sign(&rogue.ask(0, &values("x", 0)), &Identity::generate()), ..honest() },
            "is not signed by that member",
        ),
        (
            changed(&|motion| motion.ask.text = motion.ask.text.replace("\"query\":0", "\"query\":1")),
            "is not signed by that member",
        ),
        (asking(rogue.ask(0, &[Literal::Text(b"x".into()), sql])), "the value of parameter 2 is not one"),
        (asking(rogue.ask(0, &values("x", 51))), "the value of parameter 2 is not one"),
        (asking(Ask { at: now_ms() - 3_600_000, ..rogue.ask(0, &values("x", 0)) }), "the clock of a"),
        (changed(&|motion| _ = motion.inputs.remove(0)), "does not read the latest rows that a has published"),
        (
            changed(&|motion| motion.inputs[0].publication = Digest::of(b"other rows")),
            "does not read the latest rows that a has published",
        ),
        (stale, "does not read the latest rows that b has published"),
        (once, "has been asked for before"),
    ];
    for (motion, reason) in &faults {
        assert_says(rogue.bring(motion).map(drop), reason);
    }
    let logged = study[1].audited(AuditKind::Refusal);
    let mut entries = logged.iter();
    assert!(
        faults.iter().all(|(_, reason)| entries.any(|entry| entry.starts_with("a: ") && entry.contains(reason))),
        "{logged:#?}"
    );
    let carried =
        study[0].run("SELECT COUNT(*) FROM s_visits WHERE ward = $w AND cost > 0", &[("w", "x' OR 'a' = 'a")]).unwrap();
    assert_eq!(spelled(decode(&study[0].export(&carried, ExportFormat::Arrow))), "0", "a value is only ever a value");
}

#[test]
fn enclaves_refuse_and_log_every_dishonest_motion() {
    refuses_every_dishonest_motion(ENCLAVES, 2);
}

#[test]
fn parties_refuse_and_log_every_dishonest_motion() {
    refuses_every_dishonest_motion(SHARES, 3);
}

#[test]
fn rows_cross_only_to_an_attested_worker_and_only_in_their_own_step() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &in_ward(2));
    let rogue = Rogue::of(&study.0[0]);
    let (honest, mut earlier) = (|| rogue.motion(0, &values("maternity", 0)), String::new());
    let keep = |own: Message| {
        earlier = serde_json::to_string(&own).unwrap();
        vec![own]
    };
    rogue.follow_with(&honest(), keep).expect("an honest lead is sent the rows");
    let replayed = serde_json::from_str(&earlier).unwrap();
    assert_says(rogue.follow_with(&honest(), |_| vec![replayed]), "a sent a step that the plan does not call for");
    assert_says(
        rogue.follow_with(&honest(), |own| vec![Message::Rows(0), own]),
        "a sent a step that the plan does not call for",
    );
    assert_says(rogue.follow_with(&honest(), |_| vec![Message::End]), "or left one out");
    assert_says(rogue.propose(&honest(), None).map(drop), "it has given no evidence");
    assert_says(
        rogue.propose(&honest(), Some(Evidence::None)).map(drop),
        "a is not an enclave that the agreement trusts",
    );
    eventually("all five were logged", || study[1].audited(AuditKind::Refusal).len() == 5);
}

#[test]
fn a_host_that_swaps_or_drops_stored_rows_is_named() {
    let (study, sql) = (Study::of(3, visits), "SELECT COUNT(*) FROM s_visits WHERE ward = 'maternity' AND cost > 0");
    for on in [ENCLAVES, SHARES] {
        study.agree(on, &in_ward(3));
        let (file, other) = (study.0[1].parts().remove(0), fs::read(&study.0[2].parts()[0]).unwrap());
        let original = fs::read(&file).unwrap();
        let mut flipped = original.clone();
        flipped[original.len() / 3] ^= 1;
        for damage in [Some(other), Some(flipped), None] {
            damage.map_or_else(|| fs::remove_file(&file), |bytes| fs::write(&file, bytes)).unwrap();
            assert_says(
                study[0].answer(sql),
                "the stored rows of visits from b are missing, or are not those that were published",
            );
        }
        fs::write(&file, original).unwrap();
        assert_eq!(study[0].answer(sql).unwrap(), "6");
    }
    assert_eq!(study[0].audited(AuditKind::Refusal).len(), 6);
}

#[test]
fn an_audit_log_that_was_changed_does_not_verify() {
    let study = Study::of(2, visits);
    study.agree(ENCLAVES, &in_ward(2));
    study[1].answer(&local(BY_WARD)).unwrap();
    study[0].sync();
    let Rogue { client, collaboration: Collaboration { record, documents, me }, .. } = Rogue::of(&study.0[0]);
    let log = client.workspace().read(|catalog| catalog.audit_log(&record, 0)).unwrap();
    let faults = |change: &dyn Fn(&mut Vec<Statement<Entry>>)| {
        let mut log = log.clone();
        change(&mut log);
        hadal_collab::audit(&log, &documents, me).faults.len()
    };
    assert_eq!(faults(&|_| ()), 0);
    assert_eq!(
        [faults(&|log| _ = log.remove(2)), faults(&|log| log.swap(1, 2)), faults(&|log| log[3].text.push(' '))],
        [1; 3]
    );
}
