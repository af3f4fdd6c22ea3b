use super::*;

/// Sparse, dense, in runs or repeated, sorted or not, and all below `limit`.
pub(crate) fn selection(random: &mut fastrand::Rng, limit: u64) -> Vec<u64> {
    let (count, gaps, joined) = (random.usize(..=PART_ROWS) >> random.u32(..16), 1 << random.u32(..18), random.u8(..));
    let (mut id, repeats) = (random.u64(..limit), random.u8(..3) == 0);
    let mut ids = Vec::new();
    while ids.len() < count && id < limit {
        ids.push(id);
        id += if random.u8(..) < joined { 1 } else { random.u64(u64::from(!repeats)..=gaps) };
    }
    if random.bool() {
        random.shuffle(&mut ids);
    }
    ids
}

fn encoded(ids: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut out = Vec::new();
    encode(&mut Vec::from_iter(ids), &mut out);
    out
}

fn decoded(bytes: &mut &[u8]) -> Result<Vec<u64>, Malformed> {
    let mut ids = Vec::new();
    let count = decode(bytes, &mut Edges::default(), &mut |segment, edges| {
        let id = |row: u32| segment << ROW_BITS | u64::from(row);
        let mut times = 0;
        for pair in edges.steps.windows(2) {
            times -= pair[0].1;
            (pair[0].0..pair[1].0).for_each(|row| ids.extend((0..times).map(|_| id(row))));
        }
        ids.extend(crate::bitmap::ones(&edges.bitmap).into_iter().map(|at| id(edges.bitmap_start + at as u32)));
        Ok(())
    })?;
    assert_eq!(count, ids.len());
    Ok(ids)
}

#[test]
fn vectors() {
    assert_eq!(encoded([]), [0]);
    assert_eq!(encoded([5]), [2, 0, 12]);
    assert_eq!(encoded(0..1 << 15), [5, 0, 3, 0xfe, 0xff, 3]);
    assert_eq!(encoded([9, 3, 4, 9, 1 << ROW_BITS]), [9, 1, 9, 2, 11, 1, 2, 0, 124, 2]);
    assert_eq!(encoded((64..128).step_by(2)), [11, 2, 1, 1, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55]);
}

#[test]
fn lists_come_back_sorted_with_their_repeats() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut lists: Vec<_> = (0..600).map(|_| selection(&mut random, 5 << ROW_BITS)).collect();
    lists.extend([vec![u64::MAX, 0, 1 << 63, u64::MAX - 1], vec![7; PART_ROWS], vec![1, 1, 3]]);
    let mut out = Vec::new();
    lists.iter().for_each(|ids| encode(&mut ids.clone(), &mut out));
    let (mut read, mut skipped) = (&out[..], &out[..]);
    for mut ids in lists {
        ids.sort();
        assert_eq!(decoded(&mut read), Ok(ids));
        skip(&mut skipped).unwrap();
        assert_eq!(read.len(), skipped.len());
    }
    assert!(read.is_empty());
}

#[test]
fn lists_are_small() {
    let mut random = fastrand::Rng::with_seed(2);
    assert!(encoded(1_000_000..1_030_000).len() <= 14);
    assert!(encoded((0..1 << 16).filter(|_| random.bool()).take(PART_ROWS)).len() <= (1 << 13) + 12);
    assert!(encoded((0..1 << 15).filter(|_| random.u8(..100) > 0)).len() < 1000);
    assert!(encoded((0..4).map(|_| random.u64(1 << 21..1 << 28))).len() <= 4 * 4 + 5);
}

#[test]
fn too_many_ids_are_refused() {
    assert!(decoded(&mut &encoded(0..PART_ROWS as u64)[..]).is_ok());
    assert_eq!(decoded(&mut &encoded(0..=PART_ROWS as u64)[..]), Err(Malformed));
    assert_eq!(decoded(&mut &encoded(vec![3; PART_ROWS + 1])[..]), Err(Malformed));
}

#[test]
fn damage_never_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let mut bytes = encoded(selection(&mut random, 1 << 22).into_iter().take(200));
        assert_eq!(decoded(&mut &bytes[..random.usize(..bytes.len())]), Err(Malformed));
        let start = random.usize(..bytes.len());
        let floor = if random.bool() { 0x80 } else { 0 };
        bytes[start..].iter_mut().take(random.usize(1..12)).for_each(|byte| *byte = random.u8(floor..));
        assert!(decoded(&mut &bytes[..]).unwrap_or_default().len() <= PART_ROWS);
    }
}

#[test]
fn a_run_is_encoded_as_any_list_is_and_nothing_else_is_taken_for_one() {
    let run: Vec<_> = (70_000..70_100).collect();
    let (mut quick, mut general) = (Vec::new(), Vec::new());
    assert!(encode_run(&run, &mut quick));
    encode(&mut run.clone(), &mut general);
    assert_eq!(quick, general);
    for other in [vec![], vec![1, 3, 2, 4], vec![1, 1, 3], vec![BLOCK_ROWS - 1, BLOCK_ROWS]] {
        assert!(!encode_run(&other, &mut quick) && quick == general, "{other:?}");
    }
}
