# Programs that connect to other machines. ../programs.ts explains the keys.
programs: curl
values: -o --output --output-dir -D --dump-header -c --cookie-jar -H --header -d --data --data-raw
  --data-binary --data-urlencode --json -F --form -X --request -u --user -A --user-agent -e --referer
  -b --cookie -m --max-time --connect-timeout --retry --retry-delay --retry-max-time -w --write-out
  -T --upload-file -r --range -C -E --cert --key --cacert --url --proto --max-redirs -x --proxy -K
  --config --resolve --connect-to --unix-socket
sends: -d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file -X --request
rules:
  - with: -x --proxy -K --config --resolve --connect-to --unix-socket
    ask: network
    reason: This would connect to somewhere other than the address that it shows.
    hosts: operands
    outputs: &outputs -o --output --output-dir -D --dump-header -c --cookie-jar
    examples: { "curl -x proxy.example.com localhost": network }
  - with: -O --remote-name
    hosts: operands
    here: true
    outputs: *outputs
    examples: { "curl -O https://example.com/a": network }
  # What answers may be the project's own server, and write its files.
  - hosts: operands
    outputs: *outputs
    examples: { "curl -s localhost:3000/health": allow, curl example.com: network }
---
programs: wget
values: -O --output-document -P --directory-prefix -o -T -t -U -i -e --header --timeout --tries
  --post-data --post-file --user-agent
sends: --post-data --post-file --method
rules:
  - hosts: operands
    here: true
    outputs: -O --output-document -P --directory-prefix -o
    examples: { wget -qO- 127.0.0.1: allow, wget example.com: network }
---
programs: ping dig nslookup host traceroute whois ftp
values: -c -w -W -i -t
rules:
  - { hosts: operands, does: nothing, examples: { ping -c 1 example.com: network } }
---
programs: nc ncat netcat telnet
values: -w -p -q -s
rules:
  - { with: -l, examples: { nc -l 8080: allow } }
  - { hosts: first, examples: { nc -z localhost 80: allow, nc example.com 80: network } }
---
programs: openssl
values: -out -keyout -connect -servername
rules:
  - { when: s_client, ask: network, examples: { "openssl s_client -connect a.test:443": network } }
  - outputs: -out -keyout
    examples: { openssl rand -hex 8: allow, openssl genrsa -out ~/a: outside }
---
programs: ssh sftp mosh
values: -i -p -l -o -F -J -L -R -D
leading: true
rules:
  - ask: network
    reason: This would run commands on another machine.
    hosts: first
    examples: { ssh me@example.com ls: network }
---
programs: scp rsync
values: -e -i -o --exclude --include --filter --rsh
rules:
  - operands: '(^| )[^/: ]+:\S*$'
    ask: publish
    reason: This would send files to another machine.
    hosts: copied
    examples: { "scp notes.txt example.com:": publish }
  - with: --delete --delete-before --delete-after --delete-during --delete-excluded --remove-source-files
    ask: delete
    hosts: copied
    does: write
    skip: 1
    opaque: ""
    examples: { rsync -a --delete mine/ src: delete }
  - hosts: copied
    does: copy
    opaque: ""
    examples:
      { rsync -at src /tmp/: allow, rsync -a src ~: outside, "scp example.com:a .": network }
---
programs: gh
values: -R --repo
rules:
  - when:
      pr view, pr list, pr diff, pr checks, pr status, issue view, issue list, run view, run list,
      repo view, release view, release list, search
    hosts: api.github.com
    examples: { gh pr view 1: network }
  - when: pr, issue, release, repo, gist, workflow, run, secret, api
    ask: publish
    hosts: api.github.com
    examples: { gh pr create --fill: publish }
---
programs: docker podman
rules:
  - { when: "push, image push, compose push", ask: publish, examples: { docker push a: publish } }
  - when: pull, login
    ask: network
    examples: { docker pull a: network, docker run a: unknown }
