# Programs that read or change files. ../programs.ts explains the keys.
programs: ls dir wc nl tac rev cut tr paste join comm diff cmp column fold fmt expand unexpand od
  hexdump strings file stat du df readlink realpath more man jq bat md5sum sha1sum sha256sum
  sha512sum shasum cksum md5 base32 zcat zgrep bzcat xzcat zipinfo printenv hostname groups
  uptime free ps pgrep pidof top lsof ss netstat locale getconf getent whereis lscpu lsb_release
  sw_vers tty cal bc dc numfmt factor diffstat colordiff nm objdump readelf ldd otool size cloc tokei
  envsubst getfacl lsattr locate sha224sum sha384sum b2sum tsort pr zless zdiff getopt vmstat pstree
  lsblk c++filt addr2line
rules:
  - { does: nothing, examples: { ls -la /etc: allow, wc -l src/app.js: allow } }
---
programs: cat
rules:
  - { does: nothing, prints: input, examples: { cat <<< 'rm notes.txt' | sh: delete } }
---
programs: head tail
values: -n --lines
rules:
  - { with: -c --bytes, does: nothing, examples: { head -c 9 notes.txt: allow } }
  - { does: nothing, prints: lines, examples: { find mine | head -n 3 | xargs rm: allow } }
---
programs: sort shuf
values: -o --output -k -t
rules:
  - { does: nothing, prints: lines, outputs: -o --output, examples: { sort -o ~/a a: outside } }
---
programs: tree iconv base64 less
values: -o --output
rules:
  - { does: nothing, outputs: -o --output, examples: { tree src: allow, tree -o ~/a: outside } }
---
programs: uniq xxd
values: -f -s -w -l -g
rules:
  - { does: write, skip: 1, examples: { uniq a: allow, uniq a ~/b: outside } }
---
programs: grep egrep fgrep rg ag ack
values: -e -f -m -A -B -C -g -t --regexp --file --include --exclude --exclude-dir --glob --type
script: -e -f --regexp --file --files
rules:
  - { with: --pre, examples: { rg --pre ./unpack.sh todo: allow } }
  - with: -l --files --files-with-matches
    does: nothing
    prints: files
    examples: { grep -rl old src | xargs sed -i s/old/new/: allow }
  - with: -v
    unless: -n -c -b -H -r -R
    does: nothing
    prints: lines
    examples: { grep -v a: allow }
  - { does: nothing, examples: { grep -rn sudo .: allow } }
---
programs: fd fdfind
rules:
  - unless: -x -X --exec --exec-batch
    does: nothing
    examples: { fd app: allow, fd -x rm: unknown }
---
programs: sed gsed
values: -e -f -l --expression --file
attached: -i
script: -e -f --expression --file
rules:
  # A script can write files and start programs, and -i can leave a backup.
  - with: -i --in-place
    does: write
    opaque: &script '(^|[^a-zA-Z -])[gipI]{0,3} {0,9}[wWe]( |$)|^-[a-zE]{0,4}(i.|f)|^--(in-place=|file)|^\.\w+$'
    examples: { sed -i s/a/b/ notes.txt: allow, sed -ni.bak -e p ~/a: outside }
  - { does: nothing, opaque: *script, examples: { sed -n 1p /etc/hosts: allow } }
---
programs: awk gawk mawk nawk
values: -f -v -F -i
script: -f
rules:
  - { with: -i, does: write, opaque: "", examples: { gawk -i inplace 1 ~/a: outside } }
  - { does: nothing, opaque: "[>|]|system|^-f", examples: { awk NF notes.txt: allow } }
---
programs: yq
rules:
  - { with: -i --inplace, does: write, skip: 1, opaque: "", examples: { yq -i .a=1 ~/a: outside } }
  - { does: nothing, opaque: ^-s|^--split, examples: { yq .a a.yaml: allow } }
---
programs: tee sponge dos2unix unix2dos mkfifo
rules:
  - { does: write, examples: { ls | tee list.txt: allow, ls | tee -a /etc/hosts: system } }
---
programs: touch truncate
values: -d -t -r -s --date --reference --size
rules:
  - { does: write, examples: { touch -r /etc/hosts a: allow, truncate -s 0 ~/a: outside } }
---
programs: ed ex
values: -c -p
rules:
  - { does: write, opaque: "", examples: { ed -s notes.txt: allow, ed ~/a: outside } }
---
programs: mkdir
values: -m --mode
rules:
  - { does: mkdir, examples: { mkdir -p a/b: allow, mkdir .agency/a: protected } }
---
programs: rm rmdir unlink rimraf trash trash-cli del del-cli
rules:
  - { does: delete, examples: { rm mine.txt: allow, rm -rf src: delete, rm -rf /: system } }
---
programs: shred
values: -n -s
rules:
  - { does: delete, opaque: "", examples: { shred -u -n 1 notes.txt: delete } }
---
programs: cp
values: -t -S --target-directory --suffix
rules:
  - does: copy
    opaque: ^-[a-zA-Z]*[bS]|^--(backup|suffix|parents)
    examples: { cp /etc/hosts .: allow, cp -t ~ notes.txt: outside }
---
programs: install
values: -t -m -o -g --target-directory --mode
rules:
  - { with: -d --directory, does: mkdir, examples: { install -d /usr/local/a: system } }
  - does: copy
    opaque: ^-[a-zA-Z]*[bS]|^--(backup|suffix)
    examples: { install -m 755 a /usr/local/bin/: system }
---
programs: mv
values: -t -S --target-directory --suffix
rules:
  - does: move
    opaque: ^-[a-zA-Z]*[bS]|^--(backup|suffix)
    examples: { mv notes.txt a.txt: allow, mv notes.txt /tmp/: delete }
---
programs: ln
values: -t -S --target-directory --suffix
rules:
  - does: link
    opaque: ^-[a-zA-Z]*[bS]|^--(backup|suffix)
    examples: { ln -s /etc/hosts: allow, ln -s a ~/b: outside }
---
programs: chmod
rules:
  - { does: chmod, examples: { chmod +x mine.txt: allow, chmod -x notes.txt: permissions } }
---
programs: chown chgrp chattr chflags
rules:
  - { does: chown, examples: { chown me mine.txt: permissions } }
---
programs: setfacl
values: -m -x -M -X --modify --remove
rules:
  - { ask: permissions, does: write, examples: { "setfacl -m u:me:r notes.txt": permissions } }
---
programs: dd
values: of
rules:
  - { does: nothing, outputs: of, examples: { dd if=a of=b: allow, dd of=/dev/sda: system } }
---
programs: patch
values: -d --directory -o --output -i -p
folder: -d --directory
rules:
  - { with: --dry-run, does: nothing, examples: { patch --dry-run -p1: allow } }
  - operands: .
    does: write
    opaque: ""
    outputs: -o --output
    examples: { patch ~/a -i fix.diff: outside }
  - { here: true, outputs: -o --output, examples: { patch -p1: allow, patch -d ~: outside } }
---
programs: tar bsdtar
values: -f --file -C --directory -T -X --exclude
bundled: true
rules:
  - { with: --remove-files, ask: delete, examples: { tar cf a.tar --remove-files src: delete } }
  - with: -x --extract --get
    here: true
    outputs: -C --directory
    examples: { tar xzf a.tgz: allow, tar -xf a.tar -C /usr: system }
  - { with: -t --list, does: nothing, examples: { tar tf ~/a.tar: allow } }
  - { outputs: -f --file, examples: { tar czf a.tgz src: allow, tar czf ~/a.tgz src: outside } }
---
programs: unzip
values: -d
rules:
  - { with: -l -p -t -v, does: nothing, examples: { unzip -l a.zip: allow } }
  - { here: true, outputs: -d, examples: { unzip a.zip: allow, unzip a.zip -d ~: outside } }
---
programs: zip
rules:
  - { with: -m --move, ask: delete, examples: { zip -m a.zip notes.txt: delete } }
  - { operands: '^(/|\.\.)', does: write, opaque: "", examples: { zip ~/a.zip a: outside } }
  - { here: true, examples: { zip -r a.zip src: allow } }
---
programs: gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd
rules:
  - { with: -c --stdout -l -t, does: nothing, examples: { gzip -dc ~/a.gz: allow } }
  - { does: write, opaque: "", examples: { gzip a: allow, gunzip ~/a.gz: outside } }
---
programs: split csplit
rules:
  - { here: true, examples: { split -l 9 notes.txt: allow } }
