# The blocks of the docs that need SGX, Gramine, systemd or Docker, with stand-ins for those. The worker, its files and
# its arguments are the real ones. guide.rs makes each block a function, named for its page and its place among them.
set -x -o pipefail
hadal init
identity=$(hadal identity)
shipped=$repository/enclave/worker

# Keeps the system's paths in this folder, and the ports on loopback.
confined() {
  sed -E -e "s,/(etc|var/lib)/hadal,$PWD&,g" -e 's,^(listen|monitor) = .*,\1 = "127.0.0.1:0",' \
    -e "s,^allow = \[\],allow = [\"$identity\"],"
}
setting() { sed -n "s,^$1,,p" "$2"; }
words() { tr -d '[]",'; }
started() { until [ -s $1 ]; do kill -0 $!; sleep 0.1; done; }
serves() {
  started $1.url
  hadal site add $1 "$(cat $1.url)"
  hadal site check $1
}

sudo() {
  [ "$1 $2" = "-u $(setting User= "$shipped/deploy/hadal-worker.service")" ]
  $(echo "${@:3}" | confined)
}
systemctl() {
  [ "$1 $2" = 'enable --now' ]
  $(setting ExecStart=/usr/bin/ "$shipped/deploy/$3.service" | confined) > unit.url &
}
mkdir -p etc/hadal
confined < "$shipped/deploy/worker.toml" > etc/hadal/worker.toml
operations_1
serves unit

docker() { "docker_$@"; }
docker_build() {
  [ "$1 $3 $5" = '--file --tag .' ]
  recipe=$repository/$2 image=$4
  local copied=$(setting 'COPY ' "$recipe" | grep -v ^--from | sed 's/ [^ ]*$//' | tr ' ' '\n')
  for path in $copied; do [ -e "$repository/$path" ]; done
  for member in $(sed -n '/^members/,/^]/s/^ //p' "$repository/Cargo.toml" | words); do
    grep -qxF -e $member -e ${member%%/*} <<< "$copied"
  done
}
docker_run() {
  [ "$1 $3 $5 $7" = "-p -v -v $image" ]
  [ "${2#*:}" = "$(setting 'EXPOSE ' "$recipe")" ]
  grep "^listen = .*:${2#*:}\"" "$shipped/deploy/worker.toml"
  [ "${4#*:}" = "$(setting 'VOLUME ' "$recipe")" ]
  IFS=: read -r folder mount _ <<< "$6"
  ln -s "$folder" ".$mount"
  $(setting '\(ENTRYPOINT\|CMD\) ' "$recipe" | words | confined) > container.url &
}
mkdir -p container/{etc,config}
cd container
confined < "$shipped/deploy/worker.toml" > config/worker.toml
operations_2
serves container
cd ..

MEASUREMENT=$(printf %064d 1) NEW_MEASUREMENT=$(printf %064d 2)
mkdir tools
tool() { printf '#!/bin/sh\n%s\n' "$2" > tools/$1; chmod +x tools/$1; }
tool worker 'exec hadal-worker "$@"'
tool gramine-manifest 'cp "$2" "$3"'
tool gramine-sgx-gen-private-key 'touch "$2"'
tool gramine-sgx-sign 'test -e "$3" && cp "$5" "$7"'
tool gramine-sgx-sigstruct-view "echo '{\"mr_enclave\": \"$MEASUREMENT\"}'"
PATH=$PWD/tools:$PATH
npm() {
  command npm --prefix "$repository" --silent --no-update-notifier "$@" -- --worker "$PWD/tools/worker" --out "$PWD/enclave"
}
gramine-sgx() { exec ./$(setting 'loader.argv = ' $1.manifest.sgx | words | sed 's, /, ,g'); }
[ "$(sgx_1)" = $MEASUREMENT ]
cd enclave
[ ! -e throwaway.pem ]
sed -e '/^pccs/d' -e 's/^ca_file.*/simulate = true/' config/worker.toml | confined > simulated.toml
mv simulated.toml config/worker.toml
deployment_1
started enclave.url
deployment_2
# A pinned measurement is never met by a simulation.
if hadal site check enclave > findings; then exit 1; fi
grep 'only simulates' findings
deployment_3 > approved
tail -n 1 approved | grep $NEW_MEASUREMENT | grep -v $MEASUREMENT
