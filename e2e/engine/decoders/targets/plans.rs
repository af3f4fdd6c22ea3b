//! What a site is asked to run.

use hadal_circuit::{Builder, Circuit};
use hadal_oblivious_site::{ObliviousLeakage, Program, describe, estimate, spends};
use hadal_plan::*;
use hadal_shares_site::{Brief, SharesLeakage};
use serde_json::json;

use super::{Target, visits};

pub const TARGETS: &[Target] = &[
    Target { name: "plans", run: plan, samples: plans },
    Target { name: "programs", run: program, samples: programs },
    Target { name: "briefs", run: brief, samples: briefs },
    Target { name: "circuits", run: circuit, samples: circuits },
];

fn programs() -> Vec<Vec<u8>> {
    let number = |most: &str| json!({"kind": {"Number": ["0x0", most]}, "may_be_null": true});
    let shapes = json!([number("0x64"), {"kind": {"Text": 0}, "may_be_null": true}, number("0x9")]);
    let actions = [
        json!({"Scan": {"table": 0, "columns": [[0, 0], [1, 1], [2, 2]]}}),
        json!({"Filter": {"Call": ["Less", [{"Column": 0}, {"Literal": {"Number": "0x5"}}]]}}),
        json!({"Group": {"by": [1], "measures": [[3, {"Sum": 2}]]}}),
        json!({"Limit": {"skip": 1, "keep": 5}}),
    ];
    let steps = actions
        .iter()
        .enumerate()
        .map(|(at, action)| json!({"inputs": Vec::from_iter(at.checked_sub(1)), "action": action}));
    let program = json!({"tables": [{"name": "visits", "shapes": shapes}], "steps": Vec::from_iter(steps), "outputs": [1, 3], "isolated_cache": false});
    vec![program.to_string().into()]
}

fn program(input: &[u8]) -> Option<()> {
    let (program, all) = (Program::decode(&[&[1], input].concat()).ok()?, [visits()]);
    let tables = program.facts(&all)?;
    describe(&program, &tables);
    spends(&program, &tables).ok()?;
    estimate(&program, &tables).ok()?;
    hadal_shares_site::estimate(&hadal_shares_site::concealed(&program).0, &tables, &Default::default()).ok().map(drop)
}

fn plans() -> Vec<Vec<u8>> {
    let (body, table) = ([&[1], &programs()[0][..]].concat(), visits());
    let operators = describe(&Program::decode(&body).unwrap(), &[&table]).operators;
    let (place, inputs) = (
        Place::Site { name: table.site, protection: table.protection },
        vec![Input::Table { id: table.id, manifest: table.manifest }],
    );
    let finish = Stage {
        place: Place::Local,
        inputs: vec![Input::Stage(0)],
        operators: vec![Operator::Limit],
        body: Vec::new(),
    };
    vec![
        json!(Plan { parameters: Vec::new(), stages: vec![Stage { place, inputs, operators, body }, finish] })
            .to_string()
            .into(),
    ]
}

fn plan(input: &[u8]) -> Option<()> {
    let plan = Plan::decode(&serde_json::from_slice::<Plan>(input).ok()?.encode()).ok()?;
    check(plan, vec![visits()], &[&ObliviousLeakage, &SharesLeakage])
        .ok()
        .map(|checked| drop(checked.disclosure(&|_| Trust::Local)))
}

fn briefs() -> Vec<Vec<u8>> {
    let table = TableFacts { protection: Protection::Shares, ..visits() };
    let stage = serde_json::from_slice::<Plan>(&plans()[0]).unwrap().stages.remove(0);
    let stage = Stage { place: Place::Site { name: table.site.clone(), protection: table.protection }, ..stage };
    vec![hadal_shares_site::deal(&stage, &[&table]).unwrap().0]
}

fn brief(input: &[u8]) -> Option<()> {
    let Brief { plan, outlines, .. } = serde_json::from_slice(input).ok()?;
    let table = TableFacts { name: visits().alias(), site: String::new(), protection: Protection::Shares, ..visits() };
    let tables = outlines.iter().map(|outline| outline.describing(table.clone())).collect();
    check(plan, tables, &[&SharesLeakage]).ok().map(drop)
}

pub fn circuits() -> Vec<Vec<u8>> {
    let c = Builder::default();
    let (one, other) = (c.input(0, 8), c.input(1, 8));
    let circuit = c.extract(&[c.select(c.less(one, other), c.add(one, other), one)]).0;
    vec![circuit.to_words().into_iter().flat_map(u64::to_le_bytes).collect()]
}

fn circuit(input: &[u8]) -> Option<()> {
    let words = Vec::from_iter(input.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)));
    Circuit::from_words(&words, 2).map(drop)
}
