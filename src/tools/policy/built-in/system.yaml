# Programs that act on the whole machine. ../programs.ts explains the keys.
programs: sudo sudoedit su doas pkexec runuser run0 gosu setpriv chroot nsenter setcap visudo newgrp
rules:
  - { deny: escalation, examples: { sudo ls: escalation, su -c ls: escalation } }
---
programs: mount
rules:
  - { operands: ^$, unless: -a, does: nothing, examples: { mount: allow } }
  - { deny: system, examples: { mount /dev/sda1 /mnt: system } }
---
programs:
  umount mkfs mkfs.ext mkfs.xfs mkfs.btrfs mkfs.vfat mkswap swapon swapoff fdisk parted wipefs
  losetup diskutil shutdown reboot halt poweroff modprobe insmod rmmod iptables nft ufw useradd userdel
  usermod adduser groupadd passwd chpasswd chsh ldconfig update-alternatives launchctl
rules:
  - { deny: system, examples: { mkfs.ext4 /dev/sda1: system, reboot: system } }
---
programs: systemctl service
rules:
  - operands: '\b(status|is-active|list-units)\b'
    does: nothing
    examples: { service a status: allow }
  - { deny: system, examples: { systemctl restart a: system } }
---
programs: sysctl
rules:
  - unless: -w -p --system
    operands: "^[^=]*$"
    does: nothing
    examples: { sysctl -n hw.ncpu: allow }
  - { deny: system, examples: { sysctl -w a=1: system } }
---
programs: crontab
rules:
  - { with: -l, does: nothing, examples: { crontab -l: allow } }
  - { deny: system, examples: { crontab -r: system } }
---
programs: apt apt-get aptitude apt-cache yum dnf microdnf zypper apk brew port snap flatpak
  add-apt-repository
rules:
  - when: list, search, show, info, policy, depends
    does: nothing
    examples: { apt list --installed: allow }
  - { operands: ^$, does: nothing, examples: { brew --prefix: allow } }
  - { deny: global_install, examples: { apt-get -y install a: global_install } }
---
programs: dpkg dpkg-query rpm pacman
rules:
  - with: -l -L -s -q -Q -W --list --status
    unless: -S -i -U
    does: nothing
    examples: { dpkg -l: allow }
  - deny: global_install
    examples: { dpkg -i a.deb: global_install, pacman -Syu: global_install }
---
programs: rustup nvm fnm pyenv rbenv asdf mise sdk volta corepack
rules:
  - when: install, uninstall, update, enable, global, default, toolchain install, component add,
      target add, self
    deny: global_install
    examples: { nvm install 22: global_install }
  - when: use, show, which, ls, list, current, versions, version, toolchain list, component list,
      target list
    examples: { nvm use: allow }
  - { when: run, runs: command, skip: 1, examples: { rustup run nightly cargo test: allow } }
