//! Both halves of the hardware path, without the hardware.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hadal_api::{Failure, SitePolicy};
use hadal_attest::{Attester, Claims, Device, Evidence, Hardware, Refusal, Verifier};
use hadal_crypto::Identity;
use hadal_plan::Trust;
use hadal_protocol::{Channel, ChannelError, Release, Reply, Request, WorkerUrl};
use hadal_worker::{Access, Settings, Worker};

use crate::test_platform::*;
use crate::world::*;

const NOW: u64 = 1_800_000_000;

fn pinned() -> SitePolicy {
    SitePolicy { measurements: vec![hex::encode(MEASUREMENT)], min_svn: 3, ..Default::default() }
}

/// `collateral` is that, or the URL of a PCCS.
fn enclave_worker(
    folder: &Path,
    allow: &str,
    platform: &Arc<Platform>,
    enclave: Enclave,
    collateral: &str,
) -> WorkerUrl {
    let (root, file, quoting) = (folder.join("device"), folder.join("collateral.json"), Arc::clone(platform));
    stand_in_device(&root, platform.hardware, move |report_data| quoting.quote(enclave, report_data));
    let pccs = collateral.starts_with("http").then(|| collateral.to_owned());
    if pccs.is_none() {
        fs::write(&file, collateral).unwrap();
    }
    let attester = Attester::Hardware(Device::detect(&root, file).unwrap());
    let access = Access { allow: vec![allow.parse().unwrap()], ..Access::default() };
    let shared_folder = Some(folder.with_file_name("tables")).inspect(|tables| fs::create_dir_all(tables).unwrap());
    let settings = Settings {
        pccs,
        shared_folder,
        pool_rows: 1,
        ..Settings::new("127.0.0.1:0".into(), folder.join("data"), access, attester)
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
        Self::on(Hardware::Sgx, pinned())
    }

    fn on(hardware: Hardware, policy: SitePolicy) -> Self {
        let mut platform = Platform::new();
        platform.hardware = hardware;
        let platform = Arc::new(platform);
        let scene = Self { world: World::trusting(Verifier::with_root(platform.root.clone())), platform };
        scene.restart(GENUINE, &stand_in_pccs(&scene.platform.collateral("UpToDate", 2200), ""), policy);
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
fn only_collateral_is_relayed_whatever_file_the_host_names() {
    let (scene, sealing_key) = (Scene::new(), "0123456789abcdef");
    scene.restart(GENUINE, sealing_key, pinned());
    let message = scene.query().unwrap_err().message;
    assert!(message.contains("is not DCAP collateral") && !message.contains(sealing_key), "{message}");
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
    ];
    let steps = ["measurement", "quote", "measurement", "collateral", "platform", "quote", "quote"];
    for ((enclave, collateral, cause, remedy), step) in cases.into_iter().zip(steps) {
        scene.restart(enclave, &collateral, pinned());
        let message = scene.query().unwrap_err().message;
        assert!(
            message.starts_with("Site sgx: it was sent no keys") && message.contains(cause) && message.contains(remedy),
            "{message}"
        );
        assert_eq!(scene.trust().0, Trust::Unverified);
        let finding = scene.world.last_finding("sgx");
        assert!(finding.starts_with(&format!("FAILED {step}")) && finding.contains(remedy), "{finding}");
    }
    let accepting = SitePolicy { accept_tcb: vec!["outofdate".into()], ..pinned() };
    scene.restart(GENUINE, &scene.platform.collateral("OutOfDate", 2200), accepting);
    assert_eq!(scene.query().unwrap(), "3");
}

#[test]
fn a_new_version_is_approved_by_its_measurement_and_nothing_is_encrypted_again() {
    let (scene, later) = (Scene::new(), Enclave { measurement: [0xCD; 32], ..GENUINE });
    let stored = || Vec::from_iter(segments_in(scene.world.root.path()).iter().map(|file| fs::read(file).unwrap()));
    let (before, approve) = (stored(), |digits: &str, only| {
        wait(scene.world.engine.approve_measurement("sgx".into(), digits.repeat(32), only))
    });
    // What the first start fetched outlasts the PCCS.
    scene.restart(later, "http://127.0.0.1:1", pinned());
    assert_says(scene.query(), "hadal site approve");
    assert_eq!(approve("CD", false).unwrap().policy.measurements.len(), 2);
    assert_eq!(scene.trust().0, Trust::Unverified);
    assert!(scene.world.last_finding("sgx").starts_with("ok storage"));
    assert_eq!(scene.trust().0, Trust::Sgx, "a check records its attestation");
    assert_eq!((scene.query().unwrap(), stored()), ("3".into(), before));
    approve("ef", true).unwrap();
    assert_says(scene.query(), "measures cdcd");
}

#[test]
fn each_worker_of_a_pool_is_held_to_the_sites_measurements() {
    let (scene, other) = (Scene::new(), Enclave { measurement: [0xCD; 32], ..GENUINE });
    let (world, collateral) = (&scene.world, scene.platform.collateral("UpToDate", 2200));
    let start = |name: &str, enclave| {
        enclave_worker(&world.root.path().join(name), &world.identity(), &scene.platform, enclave, &collateral)
            .to_string()
    };
    world.change("sgx", "t", "a\n0\n", hadal_api::ImportMode::Append).unwrap();
    let (genuine, altered) = (start("genuine", GENUINE), start("altered", other));
    assert_says(wait(world.engine.add_workers("sgx".into(), vec![altered.clone()])), "measures cdcd");
    let site = wait(world.engine.add_workers("sgx".into(), vec![genuine])).unwrap();
    assert_eq!((site.trust, world.status_of("SELECT SUM(a) FROM t").workers.len()), (Trust::Sgx, 2));

    wait(world.engine.add_pool("sgx".into(), [site.urls, vec![altered]].concat(), pinned(), true)).unwrap();
    assert_says(scene.query(), "worker 3");
    assert_says(scene.query(), "it was sent no keys");
    assert!(wait(world.engine.approve_measurement("sgx".into(), "cd".repeat(32), false)).unwrap().is_pool);
    assert_eq!(world.status_of("SELECT SUM(a) FROM t").workers.len(), 3);
}

#[test]
fn a_trust_domain_is_held_to_all_five_of_its_registers() {
    let registers = format!("tdx{}", format!(":{}", "ab".repeat(48)).repeat(5));
    let policy = SitePolicy { measurements: vec![registers], ..SitePolicy::default() };
    let scene = Scene::on(Hardware::Tdx, policy.clone());
    assert!(matches!(scene.trust(), (Trust::Tdx, line) if line.starts_with("TDX, verified ")));
    let query = scene.world.save("sum", crate::shop::sql_query("SELECT SUM(a) FROM t"), serde_json::json!({}));
    let report = scene.world.report(&[query], serde_json::json!({}));
    let (signed, verifier) = (
        scene.world.card(&report, "sum", &[]).result.unwrap().receipt,
        Verifier::with_root(scene.platform.root.clone()),
    );
    let mut receipt = signed.verify(&verifier).unwrap();
    let Evidence::Tdx { quote, collateral } = receipt.sites[0].evidence.clone() else { panic!("not TDX") };
    (receipt.sites[0].evidence, receipt.sites[0].trust) =
        (Evidence::Sgx { quote, collateral: collateral.clone() }, Trust::Sgx);
    assert_says(receipt.sign(&Identity::generate()).verify(&verifier), "not from the hardware that it claims");

    for register in 0..5 {
        let measurement = std::array::from_fn(|at| if at == register { 0 } else { 0xAB });
        scene.restart(Enclave { measurement, ..GENUINE }, &collateral, policy.clone());
        assert_says(scene.query(), "measures tdx:");
    }
    scene.restart(Enclave { debug: true, ..GENUINE }, &collateral, policy);
    assert_says(scene.query(), "a debug enclave");

    let site = wait(scene.world.engine.sites()).unwrap().remove(1);
    let add = ["site", "add", "other", &site.urls[0], "--measurement", &site.policy.measurements[0], "--min-svn", "2"];
    let (status, _, remarks) = crate::command_line::run(scene.world.hadal(&add));
    assert!(status == 0 && remarks.contains("no effect on a TDX measurement"), "{remarks}");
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
    let world = World { protection: Some(hadal_plan::Protection::Enclave), ..World::new() };
    let worker = world.site("remote", &[]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let explanation = wait(world.engine.explain("SELECT a FROM t".into(), Default::default())).unwrap();
    assert!(explanation.disclosure.unwrap().sites[0].headline.starts_with("Its administrator can read everything"));

    world.add_site("remote", &worker.url, pinned());
    let message = world.answer("SELECT a FROM t").unwrap_err().message;
    assert!(message.contains("only simulates") && !message.contains("allow"), "{message}");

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
    let appraise = |name: &str, policy: &SitePolicy, data: &[u8; 64], now| {
        let collateral = fs::read_to_string(folder.join(format!("{name}_collateral.json"))).unwrap();
        let quote = fs::read(folder.join(name)).unwrap();
        let evidence = if name.starts_with("tdx") {
            Evidence::Tdx { quote, collateral }
        } else {
            Evidence::Sgx { quote, collateral }
        };
        Verifier::intel().appraise(&evidence, policy, data, now)
    };
    let advisories = vec!["INTEL-SA-00289".into(), "INTEL-SA-00615".into()];
    assert_eq!(
        appraise("sgx_quote", &policy, &data, valid),
        Ok(Claims::Quoted {
            hardware: Hardware::Sgx,
            measurement: measurement.into(),
            tcb_status: status.into(),
            advisories
        })
    );
    assert!(matches!(appraise("sgx_quote", &policy, &data, NOW), Err(Refusal::Expired(_))));
    assert_eq!(appraise("sgx_quote", &policy, &[0; 64], valid), Err(Refusal::Unbound));
    assert!(matches!(appraise("sgx_quote", &pinned(), &data, valid), Err(Refusal::Measurement(_))));
    assert!(matches!(
        appraise("sgx_quote", &SitePolicy { accept_tcb: vec![], ..policy.clone() }, &data, valid),
        Err(Refusal::Tcb { .. })
    ));

    // The fields' places are those of Intel's layout, after a header that is longer from version 5.
    for (name, body, now) in
        [("tdx_quote", 48, valid), ("tdx_quote_td15ex", 54, 1_792_000_000), ("tdx_quote_outdated", 54, 1_772_000_000)]
    {
        let quote = &fs::read(folder.join(name)).unwrap()[body..];
        let registers = [136, 328, 376, 424, 472].map(|start| hex::encode(&quote[start..start + 48]));
        let own = SitePolicy { measurements: vec![format!("tdx:{}", registers.join(":"))], ..Default::default() };
        let (own, data) = (own.normalized().unwrap(), quote[520..584].try_into().unwrap());
        if name.ends_with("outdated") {
            assert_says(appraise(name, &own, data, now), "No matching TCB level");
            continue;
        }
        assert!(
            matches!(appraise(name, &own, data, now), Ok(Claims::Quoted { hardware: Hardware::Tdx, tcb_status, .. }) if tcb_status == "UpToDate")
        );
        assert!(matches!(appraise(name, &policy, data, now), Err(Refusal::Measurement(_))));
        assert_eq!(appraise(name, &own, &[0; 64], now), Err(Refusal::Unbound));
        assert!(matches!(appraise(name, &own, data, NOW), Err(Refusal::Expired(_))));
    }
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
