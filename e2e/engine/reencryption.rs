//! Re-encryption by an enclave, and the public-key schemes, whose products need one.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, RecordBatch};
use hadal_api::{ImportMode, PROTECTORS, Rework, SitePolicy};
use hadal_attest::{Evidence, Verifier};
use hadal_client::Client;
use hadal_crypto::{Digest, Identity};
use hadal_plan::{CheckError, Disclosure, Operator, Place, Plan, Scheme, Stage, TableFacts, Target, Trust};
use hadal_planner::{PlannedQuery, Planner, StageRows};
use hadal_protocol::{BatchEncoder, Channel, Grant, Release, Reply, Request, Ticket};
use hadal_workspace::Workspace;

use crate::ciphertext::{clinic, schemes};
use crate::worker::{ask, connect};
use crate::world::*;

const SQL: &str = "SELECT SUM(cost) FROM visits WHERE person IN (SELECT id FROM people WHERE note LIKE '%ward3%')";
const VISITS: usize = 400;

fn disclosure(world: &World, sql: &str) -> Disclosure {
    wait(world.engine.explain(sql.into(), Default::default())).unwrap().disclosure.unwrap()
}

/// The columns whose keys go to an enclave.
fn delegated(world: &World, sql: &str) -> Vec<String> {
    let sites = disclosure(world, sql).sites;
    let (reencryptors, others): (Vec<_>, Vec<_>) = sites.into_iter().partition(|site| site.reencrypts_for.is_some());
    assert!(others.iter().all(|site| site.keys.is_empty()));
    assert!(reencryptors.iter().all(|site| site.trust == Trust::Simulated && !site.keys.is_empty()));
    reencryptors.into_iter().flat_map(|site| site.columns).map(|column| column.column).collect()
}

fn releases(world: &World) -> String {
    let log = world.hadal(&["log", "--kind", "keys"]).output().unwrap();
    String::from_utf8(log.stdout).unwrap()
}

#[test]
fn an_enclave_reencrypts_where_it_is_named_attested_and_quicker() {
    let (world, _worker) = clinic(&[SQL], VISITS);
    let chosen = (0..VISITS).filter(|id| (id % 40).to_string().starts_with('3'));
    let expected = chosen.map(|id| id % 7).sum::<usize>().to_string();
    world.set_link_speed("plain", 1000.0);
    assert!(delegated(&world, SQL).is_empty());

    let mut reencryptor = world.reencryptor_for("plain");
    assert_eq!(delegated(&world, SQL), ["note"]);
    assert_eq!(world.answer(SQL).unwrap(), expected);
    assert!(releases(&world).contains("people.note, for one re-encryption, to a simulated enclave"));
    world.part_keys("people", "plain");
    assert_eq!(delegated(&world, SQL), ["id", "person", "note"]);
    assert_eq!(world.answer(SQL).unwrap(), expected);
    assert_says(wait(world.engine.remove_site("reencryptor".into())), "re-encrypts for plain");

    // It is attested like any enclave, and one that fails gets nothing.
    let (logged, pinned) = (releases(&world), SitePolicy { measurements: vec!["ab".repeat(32)], ..Default::default() });
    world.add_site("reencryptor", &reencryptor.url, pinned);
    assert_says(world.answer(SQL), "Site reencryptor: it was sent no keys");
    assert_eq!(releases(&world), logged);
    world.add_site("reencryptor", &reencryptor.url, simulated());
    reencryptor.child.kill().unwrap();
    assert_says(world.answer(SQL), "hadal site reencrypt plain --here");
    let warnings = wait(world.engine.preview_rework("people".into(), Rework::default())).unwrap().seen.join(" ");
    assert!(warnings.contains("Site reencryptor was sent some of its keys, into a simulated enclave"), "{warnings}");

    world.set_link_speed("plain", 1e9);
    assert!(delegated(&world, SQL).is_empty());
    assert_eq!(world.answer(SQL).unwrap(), expected);
    for (site, enclave, words) in [
        ("plain", "plain", "for itself"),
        ("reencryptor", "plain", "Pin its measurement"),
        ("plain", "local", "Name a server"),
    ] {
        assert_says(wait(world.engine.set_reencryptor(site.into(), Some(enclave.into()))), words);
    }
}

fn plan(client: &Client, tables: &[TableFacts]) -> PlannedQuery {
    let planner = Planner { tables, protectors: PROTECTORS, profile: &client.profile() };
    wait(planner.plan(SQL, &Default::default(), Default::default())).unwrap()
}

/// Whether the enclave answers a site that presents this ticket with these rows.
fn is_served(url: &str, site: &Identity, ticket: Ticket, rows: &RecordBatch) -> bool {
    let converse = async {
        let mut channel = hadal_protocol::connect(&url.parse().unwrap(), site).await?;
        channel.send(&Request::Visit { ticket }, &[]).await?;
        channel.send(&Request::Piece, &BatchEncoder::new(&rows.schema()).unwrap().encode(rows).unwrap()).await?;
        channel.send(&Request::Piece, &[]).await?;
        channel.receive::<Reply>().await
    };
    // A refusal has no reply at all, so the site cannot tell one from another.
    wait(converse).inspect(|(reply, _)| assert!(matches!(reply, Reply::Piece))).is_ok()
}

#[test]
fn only_the_signed_conversion_is_done_and_only_once() {
    let (world, _worker) = clinic(&[SQL], VISITS);
    let reencryptor = world.reencryptor_for("plain");
    world.set_link_speed("plain", 1000.0);
    let client = Client::new(Workspace::unlock(&world.folder(), PASSPHRASE).unwrap(), setup()).unwrap();
    let mut tables: Vec<_> = client.tables().unwrap().into_iter().map(|table| table.facts).collect();
    let query = plan(&client, &tables);
    let whole = query.checked.plan();
    let at = whole.stages.iter().position(|stage| matches!(stage.place, Place::Reencryptor { .. })).unwrap();

    let (mut keys, mut schema) = (None, None);
    StageRows::each_in(query.local_finish.as_ref().unwrap(), &mut |rows| {
        keys = Some((rows.supplies[0].delegation.as_ref().unwrap().keys)(&[vec![]]));
        StageRows::each_in(&rows.supplies[0].plan, &mut |asked| {
            schema = Some(asked.opener.as_ref().unwrap().stored());
            Ok(())
        })
    })
    .unwrap();
    let (keys, schema, owner, site) =
        (keys.unwrap(), schema.unwrap(), client.workspace().identity(), Identity::generate());
    let rows = |count| {
        let columns =
            schema.fields().iter().map(|field| datafusion::arrow::array::new_null_array(field.data_type(), count));
        RecordBatch::try_new(Arc::clone(&schema), columns.collect()).unwrap()
    };
    let offer = |plan: &Plan, sign: &dyn Fn(&Channel) -> Grant| {
        let mut channel = connect(&reencryptor.url, owner);
        let attested =
            Verifier::intel().verify(&Evidence::Simulated, &simulated(), channel.binding(), &[0; 32], 0).unwrap();
        wait(channel.release_keys(&attested, Release::Strands(&keys))).unwrap();
        let grant = sign(&channel);
        ask(&mut channel, &Request::Grant(grant.clone()), &plan.encode()).map(|()| (channel, grant))
    };
    let signed =
        |plan: &Plan| offer(plan, &|channel| Grant::sign(owner, site.public(), &plan.encode(), channel.binding()));
    let honest = whole.only(at);

    let (_open, grant) = signed(&honest).unwrap();
    assert!(!is_served(&reencryptor.url, &Identity::generate(), grant.ticket, &rows(3)));
    assert!(!is_served(&reencryptor.url, &site, Digest([0; 32]), &rows(3)));
    assert!(is_served(&reencryptor.url, &site, grant.ticket, &rows(3)));
    let (_other, waiting) = signed(&honest).unwrap();
    assert!(!is_served(&reencryptor.url, &site, grant.ticket, &rows(3)));
    assert!(!is_served(&reencryptor.url, &site, waiting.ticket, &rows(42)));
    let (_third, waiting) = signed(&honest).unwrap();
    let numbers: ArrayRef = Arc::new(datafusion::arrow::array::UInt64Array::from(vec![1]));
    let other_columns = RecordBatch::try_from_iter([("a", Arc::clone(&numbers)), ("b", numbers)]).unwrap();
    assert!(!is_served(&reencryptor.url, &site, waiting.ticket, &other_columns));

    assert_says(offer(&honest, &|_| grant.clone()).map(drop), "not signed");
    let by_the_site = |channel: &Channel| Grant::sign(&site, site.public(), &honest.encode(), channel.binding());
    assert_says(offer(&honest, &by_the_site).map(drop), "not signed");
    let altered = |plan: &Plan, change: fn(&mut hadal_plan::Reencryption)| {
        let mut plan = plan.clone();
        for operator in plan.stages.iter_mut().flat_map(|stage: &mut Stage| &mut stage.operators) {
            if let Operator::Reencrypt { how, .. } = operator {
                change(how);
            }
        }
        plan
    };
    assert_says(signed(&altered(&honest, |how| how.to = Target::Paillier)).map(drop), "does not do what it declares");

    let verdict = |plan: Plan, tables: &[TableFacts]| {
        hadal_plan::check(plan, tables.to_vec(), &[&hadal_ciphertext_site::CiphertextLeakage]).err()
    };
    assert_eq!(verdict(whole.clone(), &tables), None);
    let oracles: [fn(&mut hadal_plan::Reencryption); 3] = [
        |how| _ = how.from.insert(Scheme::Ashe),
        |how| _ = how.from.insert(Scheme::Paillier),
        |how| (how.from, how.to) = ([Scheme::ElGamal].into(), Target::Deterministic),
    ];
    for oracle in oracles {
        assert_eq!(verdict(altered(whole, oracle), &tables), Some(CheckError::Oracle));
        assert_says(signed(&altered(&honest, oracle)).map(drop), "comparable");
    }
    tables.iter_mut().for_each(|table| table.reencryptor = None);
    assert_eq!(verdict(whole.clone(), &tables), Some(CheckError::Misplaced("people".into())));
}

#[test]
fn paillier_scales_sums_and_elgamal_multiplies_at_the_site() {
    const POLICY: &str = r#"
        [tables.goods]
        primary_key = ["id"]
        [tables.goods.columns]
        id = { sensitivity = "low" }
        price = { type = "decimal(9,2)", required = true, paillier = true, elgamal = true }
        [tables.sales.columns]
        good = { sensitivity = "low", references = "goods.id" }
        count = { sensitivity = "none" }
        rate = { required = true, elgamal = true }"#;
    const SCALED: &str =
        "SELECT good, SUM(price * count) FROM goods LEFT JOIN sales ON id = good GROUP BY 1 ORDER BY 1";
    const PRODUCT: &str = "SELECT SUM(price * (1 - rate) * count) FROM goods JOIN sales ON id = good";
    let world = World::new().for_ciphertext(&[SCALED, PRODUCT].join(";"));
    let _worker = world.ordinary_site("plain");
    let files = [
        ("goods", "id,price\n1,2.50\n2,-4.00\n3,0.00\n4,9.99\n"),
        ("sales", "good,count,rate\n1,3,0\n1,-1,5\n2,7,-2\n2,,1\n3,2,4\n"),
    ];
    world
        .import("plain", files.map(|(table, csv)| world.request(table, csv, POLICY, ImportMode::Create)).into())
        .unwrap();
    assert_eq!(schemes(&world, "goods", "price"), [Scheme::Randomized, Scheme::Paillier, Scheme::ElGamal]);
    let answers = || [SCALED, PRODUCT].map(|sql| world.answer(sql).unwrap());
    let steps = |sql| disclosure(&world, sql).sites.pop().unwrap().steps.join(", ");
    assert!(steps(SCALED).ends_with("Summarize by sales.good"), "{}", steps(SCALED));
    assert!(!steps(PRODUCT).ends_with("Summarize"));
    assert_eq!(answers(), ["1 5.00; 2 -28.00; 3 0.00; NULL NULL", "-66.50"]);

    let _reencryptor = world.reencryptor_for("plain");
    assert_eq!(delegated(&world, PRODUCT), ["price", "rate"]);
    assert!(steps(PRODUCT).ends_with("Summarize"), "{}", steps(PRODUCT));
    assert_eq!(answers()[1], "-66.50");
    world.change("plain", "sales", "good,count,rate\n4,100,2\n", ImportMode::Append).unwrap();
    world.rework("sales", Rework::default()).unwrap();
    assert_eq!(answers(), ["1 5.00; 2 -28.00; 3 0.00; 4 999.00", "-1065.50"]);
    assert_eq!(world.answer(&format!("{PRODUCT} WHERE count > 100")).unwrap(), "NULL");
    world.change("plain", "sales", &format!("good,count,rate\n2,{0},{0}\n", i64::MAX), ImportMode::Append).unwrap();
    assert_eq!(
        world.answer("SELECT SUM(price * count) FROM goods JOIN sales ON id = good WHERE count > 100").unwrap(),
        "-36893488147419103228.00"
    );
    assert_says(world.load("plain", "t", "a\nx\n", "tables.t.columns.a.paillier = true"), "for integers and decimals");
}
