//! Both halves of the hardware path, without the hardware.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hadal_api::{Failure, SitePolicy};
use hadal_attest::{Attester, Claims, Evidence, Gramine, Refusal, Verifier};
use hadal_crypto::Identity;
use hadal_plan::Trust;
use hadal_protocol::{Channel, ChannelError, Release, Reply, Request, WorkerUrl};
use hadal_worker::{Settings, Worker};

use crate::test_platform::*;
use crate::world::*;

const NOW: u64 = 1_800_000_000;

fn pinned() -> SitePolicy {
    SitePolicy { measurements: vec![hex::encode(MEASUREMENT)], min_svn: 3, ..Default::default() }
}

fn enclave_worker(
    folder: &Path,
    allow: &str,
    platform: &Arc<Platform>,
    enclave: Enclave,
    collateral: &str,
) -> WorkerUrl {
    let (device, platform) = (folder.join("device"), Arc::clone(platform));
    stand_in_device(&device, move |report_data| platform.quote(enclave, report_data));
    fs::write(folder.join("collateral.json"), collateral).unwrap();
    let attester = Attester::Gramine(Gramine::detect(&device, folder.join("collateral.json")).unwrap());
    let allow = vec![allow.parse().unwrap()];
    let settings = Settings {
        listen: "127.0.0.1:0".into(),
        data: folder.join("data"),
        allow,
        attester,
        memory_limit: 1 << 30,
        isolated_cache: None,
        threads: 2,
    };
    let worker = wait(Worker::bind(settings)).unwrap();
    let url = worker.url().clone();
    RUNTIME.spawn(worker.serve(Default::default()));
    url
}

struct Scene {
    world: World,
    platform: Arc<Platform>,
}

impl Scene {
    /// A table is at an enclave that has been trusted, so that each refusal has only its own cause.
    fn new() -> Self {
        let platform = Arc::new(Platform::new());
        let scene = Self { world: World::trusting(Verifier::with_root(platform.root.clone())), platform };
        scene.restart(GENUINE, &scene.platform.collateral("UpToDate", 2200), pinned());
        scene.world.load("sgx", "t", "a\n1\n2\n", "").unwrap();
        assert_eq!(scene.query().unwrap(), "3");
        scene
    }

    fn restart(&self, enclave: Enclave, collateral: &str, policy: SitePolicy) {
        let folder = self.world.root.path().join("sgx");
        let _ = fs::remove_dir_all(folder.join("device"));
        let url = enclave_worker(&folder, &self.world.identity(), &self.platform, enclave, collateral);
        self.world.add_site("sgx", &url.to_string(), policy);
    }

    fn query(&self) -> Result<String, Failure> {
        self.world.answer("SELECT SUM(a) FROM t")
    }

    fn trust(&self) -> (Trust, String) {
        wait(self.world.engine.sites()).unwrap().pop().map(|site| (site.trust, site.trust_line)).unwrap()
    }
}

#[test]
fn each_refusal_names_its_cause_and_its_remedy() {
    let scene = Scene::new();
    assert!(matches!(scene.trust(), (Trust::Sgx, line) if line.starts_with("SGX, verified ")));
    let current = scene.platform.collateral("UpToDate", 2200);
    let cases = [
        (Enclave { measurement: [0xCD; 32], ..GENUINE }, current.clone(), "measures cdcdcd", "--measurement"),
        (Enclave { debug: true, ..GENUINE }, current.clone(), "a debug enclave", "sgx.debug = false"),
        (Enclave { svn: 2, ..GENUINE }, current.clone(), "security version 2, below the 3", "upgrade the worker"),
        (GENUINE, scene.platform.collateral("UpToDate", 2021), "has expired", "fetch the collateral again"),
        (
            GENUINE,
            scene.platform.collateral("OutOfDate", 2200),
            "OutOfDate (advisories: TEST-SA-1)",
            "update the microcode",
        ),
        (GENUINE, scene.platform.collateral("Revoked", 2200), "Revoked", "microcode"),
        (GENUINE, Platform::new().collateral("UpToDate", 2200), "does not verify", "its own collateral"),
        (GENUINE, "{}".into(), "collateral cannot be read", "fetch the collateral"),
    ];
    for (enclave, collateral, cause, remedy) in cases {
        scene.restart(enclave, &collateral, pinned());
        let message = scene.query().unwrap_err().message;
        assert!(
            message.starts_with("Site sgx: it was sent no keys") && message.contains(cause) && message.contains(remedy),
            "{message}"
        );
        assert_eq!(scene.trust().0, Trust::Unverified);
    }
    let accepting = SitePolicy { accept_tcb: vec!["outofdate".into()], ..pinned() };
    scene.restart(GENUINE, &scene.platform.collateral("OutOfDate", 2200), accepting);
    assert_eq!(scene.query().unwrap(), "3");
}

#[test]
fn a_quote_serves_one_challenge_on_one_connection() {
    let (folder, platform, owner) = (tempfile::tempdir().unwrap(), Arc::new(Platform::new()), Identity::generate());
    let url = enclave_worker(
        folder.path(),
        &owner.public().to_string(),
        &platform,
        GENUINE,
        &platform.collateral("UpToDate", 2200),
    );
    let connect = || wait(hadal_protocol::connect(&url, &owner)).unwrap();
    let (mut channel, mut other): (Channel, Channel) = (connect(), connect());
    wait(channel.send(&Request::Attest { nonce: [1; 32] }, &[])).unwrap();
    let (Reply::Evidence(evidence), _) = wait(channel.receive()).unwrap() else { panic!("no evidence") };
    let verifier = Verifier::with_root(platform.root.clone());
    let verify = |evidence: &Evidence, binding, nonce| verifier.verify(evidence, &pinned(), binding, &[nonce; 32], NOW);

    let attested = verify(&evidence, channel.binding(), 1).unwrap();
    assert_eq!(verify(&evidence, channel.binding(), 2).err(), Some(Refusal::Unbound), "replayed");
    assert_eq!(verify(&evidence, other.binding(), 1).err(), Some(Refusal::Unbound), "relayed from another connection");
    assert!(matches!(wait(other.release_keys(&attested, Release::Tables(&[]))), Err(ChannelError::Unattested)));
    wait(channel.release_keys(&attested, Release::Tables(&[]))).unwrap();

    let under_intel = Verifier::intel().verify(&evidence, &pinned(), channel.binding(), &[1; 32], NOW);
    assert!(matches!(under_intel.err(), Some(Refusal::Unverifiable(_))));
    let Evidence::Sgx { mut quote, collateral } = evidence else { panic!("not SGX") };
    quote[48 + 258] += 1;
    assert!(matches!(
        verify(&Evidence::Sgx { quote, collateral }, channel.binding(), 1).err(),
        Some(Refusal::Unverifiable(_))
    ));
}

#[test]
fn simulation_never_passes_for_hardware_and_is_never_offered() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let explanation = wait(world.engine.explain("SELECT a FROM t".into(), Default::default())).unwrap();
    assert!(explanation.disclosure.unwrap().sites[0].headline.starts_with("Its administrator can read everything"));

    world.add_site("remote", &worker.url, pinned());
    let message = world.answer("SELECT a FROM t").unwrap_err().message;
    assert!(message.contains("only simulates") && !message.contains("--"), "{message}");

    let bare = WorkerProcess::start(world.root.path().join("bare"), &["--allow", &world.identity()], "");
    world.add_site("bare", &bare.url, simulated());
    let message = world.load("bare", "u", "a\n1\n", "").unwrap_err().message;
    assert!(message.contains("does not run in an enclave") && !message.contains("simul"), "{message}");
}

/// Real quotes belong to others, so they are used only where they lie beside the project.
#[test]
fn a_quote_from_real_hardware_is_held_to_the_policy() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/attestation");
    if !folder.exists() {
        return eprintln!("skipped: there are no real quotes at {}", folder.display());
    }
    let (status, valid) = ("ConfigurationAndSWHardeningNeeded", 1_751_000_000);
    let measurement = "33d8736db756ed4997e04ba358d27833188f1932ff7b1d156904d3f560452fbb";
    let policy =
        SitePolicy { measurements: vec![measurement.into()], accept_tcb: vec![status.into()], ..Default::default() };
    let mut data = [0; 64];
    data[..13].copy_from_slice(b"Hello, world!");
    let appraise = |name: &str, policy: &SitePolicy, data, now| {
        let collateral = fs::read_to_string(folder.join(format!("{name}_collateral.json"))).unwrap();
        Verifier::intel().appraise(&fs::read(folder.join(name)).unwrap(), &collateral, policy, data, now)
    };
    let advisories = vec!["INTEL-SA-00289".into(), "INTEL-SA-00615".into()];
    assert_eq!(
        appraise("sgx_quote", &policy, &data, valid),
        Ok(Claims::Sgx { measurement: measurement.into(), tcb_status: status.into(), advisories })
    );
    assert!(matches!(appraise("sgx_quote", &policy, &data, NOW), Err(Refusal::Expired(_))));
    assert_eq!(appraise("sgx_quote", &policy, &[0; 64], valid), Err(Refusal::Unbound));
    assert!(matches!(appraise("sgx_quote", &pinned(), &data, valid), Err(Refusal::Measurement(_))));
    assert!(matches!(
        appraise("sgx_quote", &SitePolicy { accept_tcb: vec![], ..policy.clone() }, &data, valid),
        Err(Refusal::Tcb { .. })
    ));
    assert_eq!(appraise("tdx_quote", &policy, &data, valid), Err(Refusal::NotSgx));
}

#[test]
fn a_receipt_carries_the_quote_and_cannot_claim_more_than_it() {
    let Scene { world, platform } = Scene::new();
    let report = world.report(
        &[world.save("sum", crate::shop::sql_query("SELECT SUM(a) FROM t"), serde_json::json!({}))],
        serde_json::json!({}),
    );
    let (signed, verifier) =
        (world.card(&report, "sum", &[]).result.unwrap().receipt, Verifier::with_root(platform.root.clone()));
    let receipt = signed.verify(&verifier).unwrap();
    assert_eq!(
        (receipt.sites[0].trust, receipt.sites[0].measurement.clone()),
        (Trust::Sgx, Some(hex::encode(MEASUREMENT)))
    );
    assert_says(signed.verify(&Verifier::intel()), "evidence from site sgx does not hold");
    let forgeries: [fn(&mut hadal_report::SiteEvidence); 3] = [
        |site| site.measurement = Some("00".repeat(32)),
        |site| site.report_data[0] ^= 1,
        |site| site.evidence = Evidence::Simulated,
    ];
    for forge in forgeries {
        let mut forged = receipt.clone();
        forge(&mut forged.sites[0]);
        assert_says(forged.sign(&Identity::generate()).verify(&verifier), "does not hold");
    }
}
