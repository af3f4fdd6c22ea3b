//! A site that changes what it stores gets an error, never a wrong answer.

use std::fs;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch};
use hadal_api::ImportMode::{Append, Replace};

use crate::world::*;

const TOTAL: &str = "SELECT SUM(a) FROM t";

#[test]
fn a_segment_that_is_plaintext_swapped_cut_or_missing_is_refused() {
    let world = World::new();
    world.load("local", "other", "a\n7\n", "").unwrap();
    let others = segments_in(&world.folder());
    world.load("local", "t", "a\n1\n", "").unwrap();
    world.change("local", "t", "a\n2\n", Append).unwrap();
    let own: Vec<_> = segments_in(&world.folder()).into_iter().filter(|segment| !others.contains(segment)).collect();
    let genuine = fs::read(&own[0]).unwrap();
    // The connection now has the genuine footers.
    assert_eq!(world.answer(TOTAL).unwrap(), "3");

    let (forged, mut plaintext) =
        (RecordBatch::try_from_iter([("a", Arc::new(Int64Array::from(vec![1000])) as ArrayRef)]).unwrap(), Vec::new());
    let mut writer = parquet::arrow::ArrowWriter::try_new(&mut plaintext, forged.schema(), None).unwrap();
    writer.write(&forged).and_then(|()| writer.close()).unwrap();
    let relabelled = [&plaintext[..plaintext.len() - 4], b"PARE"].concat();
    for (bytes, state) in [
        (plaintext, "not encrypted"),
        (relabelled, "damaged"),
        (fs::read(&own[1]).unwrap(), "damaged, or not the one that belongs in its place"),
        (fs::read(&others[0]).unwrap(), "damaged, or not the one that belongs in its place"),
        (genuine[..genuine.len() / 2].to_vec(), "damaged"),
        (Vec::new(), "damaged"),
    ] {
        fs::write(&own[0], bytes).unwrap();
        assert_says(world.answer(TOTAL), &format!("Site local: a segment of table t is {state}"));
    }
    fs::remove_file(&own[0]).unwrap();
    assert_says(world.answer(TOTAL), "a segment of table t is missing");
    fs::write(&own[0], genuine).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "3");
}

#[test]
fn no_flipped_bit_changes_an_answer() {
    let (world, mut draw) = (World::new(), fastrand::Rng::with_seed(4));
    world.load("local", "t", "a\n1\n2\n4\n", LOW).unwrap();
    let segment = segments_in(&world.folder()).remove(0);
    let (genuine, mut refusals) = (fs::read(&segment).unwrap(), 0);
    // Every byte of the first lengths, which no tag covers, then a spread of the rest.
    for at in (0..8).chain((8..genuine.len()).step_by(7)).chain(genuine.len() - 8..genuine.len()) {
        let mut damaged = genuine.clone();
        damaged[at] ^= 1 << draw.u8(..8);
        fs::write(&segment, damaged).unwrap();
        match world.answer(TOTAL) {
            Ok(answer) => assert_eq!(answer, "7"),
            Err(failure) => {
                assert!(
                    failure.message.starts_with("Site local") && failure.message.contains("damaged"),
                    "at {at}: {failure}"
                );
                refusals += 1;
            }
        }
    }
    assert!(refusals > genuine.len() / 8);
}

#[test]
fn a_site_that_is_rolled_back_is_refused() {
    let world = World::new();
    world.load("local", "t", "a\n1\n", "").unwrap();
    let site = world.folder().join("local/workspaces");
    let old: Vec<_> = files_in(&site).into_iter().map(|file| (fs::read(&file).unwrap(), file)).collect();
    world.change("local", "t", "a\n2\n", Replace).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "2");
    let new = segments_in(&site).remove(0);
    fs::remove_file(&new).unwrap();
    old.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap());
    assert_says(world.answer(TOTAL), "is missing");
    fs::rename(&segments_in(&site)[0], new).unwrap();
    assert_says(world.answer(TOTAL), "not the one that belongs in its place");
}

#[test]
fn an_old_copy_of_the_workspace_is_refused_and_destroys_nothing() {
    let world = World::new();
    let _worker = world.site("remote", &[]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let copy = tempfile::tempdir().unwrap();
    files_in(&world.folder())
        .iter()
        .for_each(|file| _ = fs::copy(file, copy.path().join(file.file_name().unwrap())).unwrap());
    let from_copy = |arguments: &[&str]| world.hadal(arguments).env("HADAL_WORKSPACE", copy.path()).output().unwrap();
    assert!(from_copy(&["query", TOTAL]).status.success());

    world.change("remote", "t", "a\n2\n", Append).unwrap();
    for arguments in [&["query", TOTAL][..], &["import", &world.file("t.csv", "a\n9\n"), "--replace"], &["drop", "t"]] {
        let output = from_copy(arguments);
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("may be an old copy"),
            "{output:?}"
        );
    }
    assert_eq!(world.answer(TOTAL).unwrap(), "3");
}
