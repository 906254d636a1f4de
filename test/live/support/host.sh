#!/bin/sh
# The first process of a test host: an overlay of the root that .ci/install built, with sshd, cron and atd.
# Arguments: that root, an empty folder, a loopback port, and folders or files to show inside, read-only.
set -eu
[ $$ = 1 ] || { echo "run this only as the first process of new namespaces" >&2; exit 1; }
lower=$1 folder=$2 port=$3
shift 3
root=$folder/root
mkdir "$folder/layer" "$root"
mount -t tmpfs -o mode=755 layer "$folder/layer"
mkdir -m 755 "$folder/layer/upper" "$folder/layer/work"
mount -t overlay -o "lowerdir=$lower,upperdir=$folder/layer/upper,workdir=$folder/layer/work" overlay "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs -o mode=755 run "$root/run"
mount -t tmpfs -o mode=755 dev "$root/dev"
for device in null zero random urandom tty; do cp -a "/dev/$device" "$root/dev/"; done
mkdir -m 755 "$root/dev/pts" "$root/run/sshd" "$root/old"
mount -t devpts -o newinstance,ptmxmode=666,gid=5,mode=620 devpts "$root/dev/pts"
ln -s pts/ptmx "$root/dev/ptmx"
ln -s /proc/self/fd "$root/dev/fd"
for shown; do
  mkdir -p "$root$(dirname "$shown")"
  if [ -d "$shown" ]; then mkdir -p "$root$shown"; else touch "$root$shown"; fi
  mount --bind -o ro "$shown" "$root$shown"
done
cd "$root"
pivot_root . old
umount -l /old

hostname localhost
echo '127.0.0.1 localhost' >/etc/hosts
mkdir -m 700 -p /root/.ssh
printf '%s\n' "$ROOT_KEY" >/root/.ssh/authorized_keys
printf '%s\n' "Port $port" "ListenAddress 127.0.0.1" "MaxStartups 200" "$SSHD_CONFIG" >/etc/ssh/sshd_config.d/test.conf
cron
atd
/usr/sbin/sshd -E /var/log/auth.log
# Waiting also collects the processes that have lost their parent.
while :; do sleep 3600 & wait; done
