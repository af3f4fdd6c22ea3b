# The commands of docs/command-line.md that no guide has in an example. It follows SETTING, in guide.rs.
set -x -o pipefail

hadal settings --idle-minutes 5 | grep 5
hadal site add ours "$(worker --simulate)" --allow-simulated
hadal site verify ours
hadal site list | grep ours
hadal import visits.csv --site ours
hadal site catch-up ours

# A rotation stops at a segment that is missing.
interrupt_rotation() {
  local segment=$(find site-* -name '*.parquet' | head -n 1)
  mv $segment aside
  if hadal table rotate visits; then exit 1; fi
  mv aside $segment
}
interrupt_rotation
hadal table abandon visits
interrupt_rotation
hadal table resume visits
hadal table rename visits stays
hadal table tidy
hadal table show stays | grep ward
hadal table learned stays | grep ours
hadal policy stays | grep tables.stays
hadal server-view stays | grep 4711
hadal verify stays
hadal export stays --output stays.parquet
hadal export stays --keys --output keys.json
grep -F '"segments"' keys.json
hadal import stays.parquet --protection ciphertext --policy policy.toml --table visits
hadal meter visits | grep ward
hadal share list

hadal saved save Wards/costs --file costs.sql
hadal saved duplicate costs Wards/copy
hadal saved rename copy Wards/spare
hadal saved save Wards/spare 'SELECT SUM(cost) FROM visits'
hadal saved versions spare | grep GROUP
hadal saved show spare | grep SUM
hadal saved remove spare
hadal saved list | grep costs
hadal query --saved costs | grep 20.25
hadal history | grep SUM

printf 'format = 1\nname = "Empty"\n' > empty.toml
hadal report import empty.toml
hadal report list | grep Empty
hadal report remove Empty

hadal collab programs | grep outbreak
hadal collab card north --site ours --table stays --output north.hadal-card
(
  export HADAL_WORKSPACE=south
  hadal init | tail -n 1 > recovery.key
  hadal site add ours "$(identity=$(hadal identity); worker --simulate)" --allow-simulated
  hadal import visits.csv --site ours --table stays
  hadal collab card south --site ours --table stays --output south.hadal-card
)
hadal collab terms study north.hadal-card south.hadal-card | sed 's/"never"/"anytime"/' > study.toml
cat >> study.toml <<'END'
[[queries]]
name = "stays"
sql = "SELECT COUNT(*) FROM stays"
recipients = ["north"]
rule = { kind = "aggregates" }
END
hadal collab draft study.toml
hadal collab send study
hadal collab export study --output study.hadal-agreement
HADAL_WORKSPACE=south hadal collab open study.hadal-agreement
hadal collab sign study --yes
HADAL_WORKSPACE=south hadal collab sign study --yes
hadal collab sync
hadal collab list | grep study
hadal collab show study | grep south
hadal collab publish study stays
hadal collab amend study --allow 'SELECT SUM(cost) FROM study_stays'
hadal collab decline study --reason 'too soon'
hadal collab withdraw study --yes
hadal collab forget study

hadal site approve ours $(printf %064d 0) --only
hadal drop stays
hadal site remove ours

export HADAL_WORKSPACE=south
HADAL_NEW_PASSPHRASE='a second phrase' hadal passphrase
if hadal tables; then exit 1; fi
HADAL_RECOVERY_KEY=$(cat recovery.key) hadal recover
hadal tables | grep stays
