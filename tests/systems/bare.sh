# shellcheck shell=bash
# Bare Debian systems, and running commands in them. For tests/systems/run, which sets `work` and `root`.

# bare SUITE makes a new system with a copy of the checkout in /tabq, and has `inside` use it.
bare() {
  local base=${work:?}/base-$1 file
  if [[ ! -d $base ]]; then
    rm -rf --one-file-system "$base.unfinished"
    debootstrap --variant=minbase "$1" "$base.unfinished"
    mv "$base.unfinished" "$base"
  fi
  system=$PWD/$1 user=root
  cp -a "$base" "$system"
  # It reaches the network as this machine does, through a proxy with its own certificates too.
  for file in /etc/{hosts,resolv.conf,ssl/certs/ca-certificates.crt} /usr/local/share/ca-certificates; do
    [[ ! -e $file ]] || cp -rL --parents "$file" "$system"
  done
  # No package may start a service.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d"
  copy_checkout "${root:?}" "$system/tabq"
}

# inside SCRIPT runs it in /tabq, in namespaces of its own, so that all that it starts ends with it.
inside() {
  local name home=/root path=/usr/local/bin:/usr/bin:/bin network=()
  if [[ $user == root ]]; then path+=:/usr/sbin:/sbin; else home=/home/$user; fi
  for name in http_proxy https_proxy no_proxy SSL_CERT_FILE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS PIP_CERT; do
    [[ ! -v $name ]] || network+=("$name=${!name}")
  done
  # pivot_root, as the tests make user namespaces, which Linux refuses in a chroot.
  # shellcheck disable=SC2016
  unshare --mount --ipc --pid --fork --kill-child sh -ec '
    mount --bind "$0" "$0"
    cd "$0"
    mount -t proc proc proc
    mount -t sysfs -o ro sysfs sys
    mount --rbind /dev dev
    mount -t tmpfs tmpfs dev/shm
    pivot_root . mnt
    umount --lazy /mnt
    cd /tabq
    exec "$@"' "$system" /usr/bin/setpriv --reuid "$user" --regid "$user" --init-groups \
    /usr/bin/env -i HOME="$home" USER="$user" PATH="$path" LANG=C.UTF-8 "${network[@]}" \
    /bin/bash -o pipefail -ec "$1"$'\n'exit
}

apt_install() { inside "apt-get -qq update; DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends install $* >/dev/null"; }

# Has `inside` go on as an ordinary user, who may use sudo if it is installed.
become_user() {
  inside 'useradd --create-home tester; chown -R tester: /tabq'
  [[ ! -d $system/etc/sudoers.d ]] || echo 'tester ALL=(ALL) NOPASSWD: ALL' >"$system/etc/sudoers.d/tester"
  user=tester
}
