//! Policies for TPC-H. They declare only what its specification says (sections 1.4 and 4.2.3).

const WIDTHS: [(&str, u32); 16] = [
    ("r_comment", 152),
    ("n_comment", 152),
    ("s_name", 18),
    ("s_address", 40),
    ("s_phone", 15),
    ("s_comment", 101),
    ("c_name", 18),
    ("c_address", 40),
    ("c_phone", 15),
    ("c_comment", 117),
    ("p_name", 55),
    ("p_comment", 23),
    ("ps_comment", 199),
    ("o_clerk", 15),
    ("o_comment", 79),
    ("l_comment", 44),
];

/// The greatest key at scale 1, and the columns that hold such keys.
const KEYS: [(f64, &[&str]); 4] = [
    (1e4, &["s_suppkey", "ps_suppkey", "l_suppkey"]),
    (15e4, &["c_custkey", "o_custkey"]),
    (2e5, &["p_partkey", "ps_partkey", "l_partkey"]),
    (6e6, &["o_orderkey", "l_orderkey"]),
];

const OTHER_BOUNDS: [(&str, &[&str]); 5] = [
    ("range = [0, 4]", &["r_regionkey", "n_regionkey"]),
    ("range = [0, 24]", &["n_nationkey", "s_nationkey", "c_nationkey"]),
    ("range = [0, 0]", &["o_shippriority"]),
    ("repeats = 7", &["l_orderkey"]),
    ("repeats = 4", &["ps_partkey"]),
];

/// With every column `high`, and the bounds that padding can use.
pub(crate) fn all_high(scale: f64) -> String {
    bounded(scale).replace("\"low\"", "\"high\"").replace("\"none\"", "\"high\"")
}

/// Cuttlefish's annotations, and those bounds.
pub(crate) fn bounded(scale: f64) -> String {
    let mut policy = annotated();
    let mut declare = |columns: &[&str], fact: String| {
        for column in columns {
            policy = policy.replace(&format!("\n{column} = {{ "), &format!("\n{column} = {{ {fact}, "));
        }
    };
    WIDTHS.iter().for_each(|(column, width)| declare(&[column], format!("width = {width}")));
    KEYS.iter().for_each(|(most, columns)| declare(columns, format!("range = [1, {}]", (most * scale).ceil())));
    OTHER_BOUNDS.iter().for_each(|(fact, columns)| declare(columns, (*fact).to_owned()));
    policy
}

/// The specification makes the long lists from syllables, so they are made here too.
pub(crate) fn annotated() -> String {
    let digits = "1,2,3,4,5";
    let types = [
        "STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO",
        "ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED",
        "TIN,NICKEL,BRASS,STEEL,COPPER",
    ];
    include_str!("tpch_policy.toml")
        .replace("[\"$BRANDS\"]", &every(&["Brand#", digits, digits], ""))
        .replace("[\"$TYPES\"]", &every(&types, " "))
        .replace("[\"$CONTAINERS\"]", &every(&["SM,LG,MED,JUMBO,WRAP", "CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM"], " "))
}

/// Every choice of one syllable from each list, as a TOML array.
fn every(lists: &[&str], between: &str) -> String {
    let mut names: Vec<String> = lists[0].split(',').map(str::to_owned).collect();
    for list in &lists[1..] {
        names =
            names.iter().flat_map(|name| list.split(',').map(move |next| format!("{name}{between}{next}"))).collect();
    }
    format!("{names:?}")
}
