use std::collections::HashSet;

use super::*;
use crate::bitmap::ones;
use crate::vector_key;

fn search() -> Search {
    Search::new(&vector_key())
}

#[test]
fn vectors() {
    let token = search().token(b"abc");
    assert_eq!(hex::encode(token), "192a511de2900a5241ee42a1abeb8cd4");
    assert_eq!(hex::encode(search().token(b"a term that spans three blocks")), "9d9a8a239f0b752dc3a8f1a61fee3654");
    let cell = 0x123456789abcdef73570c494f3b1e0a;
    assert_eq!(equals(&[cell ^ 1, cell], &token), [0b10]);
    let filter =
        hex::decode("efcdab89674523010004004000000000000000000000000000000000000000000000000000000000").unwrap();
    assert_eq!(may_contain(&[vec![0; FILTER_BYTES], filter].concat(), &[token]), [0b10]);
}

#[test]
fn trailing_zeros_change_a_token() {
    assert_eq!((0..50).map(|length| search().token(&vec![0; length])).collect::<HashSet<_>>().len(), 50);
}

#[test]
fn equal_values_show_only_to_their_token() {
    let tokens: Vec<_> = (0..1300).map(|row| search().token(&[(row % 7) as u8])).collect();
    let cells = seal_tokens(&tokens);
    assert_eq!(cells.iter().map(|cell| *cell as u64).collect::<HashSet<_>>().len(), 1300);
    assert_eq!(tokens.iter().collect::<HashSet<_>>().len(), 7);
    assert_eq!(ones(&equals(&cells, &tokens[3])), (3..1300).step_by(7).collect::<Vec<_>>());
    assert_eq!(ones(&equals(&cells, &Search::new(&SchemeKey::generate()).token(&[3]))), []);
}

#[test]
fn needles_are_the_terms_that_are_certain() {
    let check = |terms, pattern, expected: &[&str]| {
        let expected: Vec<_> = expected.iter().map(|term| search().token(term.as_bytes())).collect();
        assert_eq!(search().needles(terms, pattern), expected, "{pattern}");
    };
    check(Terms::Trigrams, "%abcd_ab%abc", &["abc", "bcd"]);
    check(Terms::Trigrams, r"a\%b\", &["a%b", r"%b\"]);
    check(Terms::Words(' '), "one two%three four five_ six", &["one", "four", "six"]);
    check(Terms::Words(' '), "%green%", &[]);
    assert_eq!(search().needles(Terms::Trigrams, "abcdefghijklmnopqrstuvwxyz").len(), MOST_NEEDLES);
}

#[test]
fn a_matching_text_is_never_missed() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<_> = r"abcdefgé海  %_\".chars().collect();
    let mut text = || (0..random.usize(..90)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
    let texts: Vec<String> = (0..5000).map(|_| text()).collect();
    for terms in [Terms::Trigrams, Terms::Words(' '), Terms::Words('é')] {
        let filters = search().seal_filters(terms, &texts.iter().map(String::as_str).collect::<Vec<_>>());
        for row in (0..texts.len()).step_by(23) {
            let blur = |character| match random.u8(..20) {
                0 => "%".into(),
                1 => "_".into(),
                _ if r"%_\".contains(character) => format!(r"\{character}"),
                _ => String::from(character),
            };
            let pattern: String = texts[row].chars().map(blur).collect();
            let needles = search().needles(terms, &pattern);
            let found = ones(&may_contain(&filters, &needles));
            assert!(found.contains(&row), "{pattern}");
            assert!(needles.len() < 8 || found.len() < 100, "{pattern}");
            assert!(!needles.is_empty() || found.len() == texts.len());
        }
    }
}

#[test]
fn a_filter_hides_how_many_terms_it_has_up_to_its_quota() {
    let weight = |text: &str| {
        let filters = search().seal_filters(Terms::Trigrams, &[text; 1000]);
        let bits = filters.chunks(FILTER_BYTES).flat_map(|filter| &filter[NONCE_BYTES..]);
        bits.map(|byte| byte.count_ones()).sum::<u32>()
    };
    let varied: String = ('!'..='~').collect();
    for text in [&varied[..50], &varied[..20], &"ab".repeat(40)] {
        assert!(weight(text).abs_diff(weight("")) < 1000);
    }
    assert!(weight(&varied).abs_diff(weight("")) > 10_000);
}
