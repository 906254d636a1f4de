// The shell script that reads a host in one round trip. Each line that it prints begins with a word that says what it is.

/** What sessctl took from each account: its public keys, to know them again, and copies of its jobs. */
export const RECORDS = "/var/backups/sessctl";
export const SUDO_MARK = "#sessctl# ";
export const KEY_FILE_LIMIT = 2 ** 20;

/** Functions that reading and editing share. */
export const PRELUDE = String.raw`
export LC_ALL=C PATH="$PATH:/usr/sbin:/usr/bin:/sbin:/bin"
set -f
umask 077
cd /
records=${RECORDS}
die() { echo "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }
[ "$(id -u)" = 0 ] || die "sessctl needs root here. Log in as root, or end via with sudo, -n"
for tool in awk getent grep ps sed setpriv setsid timeout xargs; do has $tool || die "$tool is not installed"; done

# as UID GID COMMAND: links lead no further than they would for that account.
# The account can look into such a process, so it gets neither our environment nor our terminal.
as() { (
  uid=$1 gid=$2; shift 2
  if getent passwd "$uid" >/dev/null; then groups=--init-groups; else groups=--clear-groups; fi
  exec env -i LC_ALL=C PATH=/usr/sbin:/usr/bin:/sbin:/bin setsid -w timeout -s KILL 5 \
    setpriv --reuid "$uid" --regid "$gid" $groups "$@" </dev/null 3>&-
) }

# Pid, parent, real uid, login uid, pid namespace, start in ticks, audit session, name. Zombies are left out.
# grep reads /proc, since mawk gives up at the file of a process that has just ended.
processes() { (
  listed=$(ps -eo pid=,ppid=,ruid=,luid=,pidns=,stat=,comm=) || exit
  {
    printf '%s\n' "$listed" | awk '{ print "/proc/" $1 "/stat", "/proc/" $1 "/sessionid" }' | xargs grep -asH ''
    printf '%s\n' "$listed"
  } | awk '
    /^\/proc\// { at = index($0, ":"); text[substr($0, 1, at - 1)] = substr($0, at + 1); next }
    $6 !~ /^Z[^l]*$/ {
      stat = text["/proc/" $1 "/stat"]; session = text["/proc/" $1 "/sessionid"]
      sub(/.*\) /, "", stat)
      if (split(stat, field, " ") >= 20) print $1, $2, $3, $4, $5, field[20], (session == "" ? "-" : session), $7
    }'
) }
`;

/** Whatever an account could have written is printed behind a word of ours, so it cannot pass for another line. */
export const READ_SCRIPT = String.raw`
tag() { sed "s/^/$1 /"; }
files() { find -H "$@" -mindepth 1 -maxdepth 1 -type f 2>/dev/null; }
names() { ls "$@" 2>/dev/null | grep -v ':$'; }

echo "time $(date +%s.%N) $(cut -d' ' -f1 /proc/uptime) $(getconf CLK_TCK) $(cat /proc/sys/kernel/random/boot_id)"
echo "self $$ $SUDO_UID"
awk '$1 == "UID_MIN" { print "uid-min", $2 }' /etc/login.defs 2>/dev/null
running=$(processes) && [ -n "$running" ] || die "the processes cannot be listed"
printf '%s\n' "$running" | tag process

# A directory may not list its accounts, so those that have left a trace are asked for.
spools="/var/spool/cron/crontabs /var/spool/cron"
traces=$({ names /home $spools; printf '%s\n' "$running" | cut -d' ' -f3; names $records | sed 's/\.[^.]*$//'; } | sort -u)
accounts=$({ cat /etc/passwd; echo; getent passwd; getent passwd -- $traces; } | awk -F: 'NF == 7 && /^[^-+#]/ && !seen[$1]++')
[ -n "$accounts" ] || die "the accounts cannot be listed"
[ ! -e /etc/shadow ] || cat /etc/shadow >/dev/null || die "/etc/shadow cannot be read"
printf '%s\n' "$accounts" | awk -F: '
  BEGIN {
    while ((getline < "/etc/passwd") > 0) local[$1] = 1
    while ((getline < "/etc/shadow") > 0) { hash[$1] = $2; expiry[$1] = $8 }
  }
  {
    password = ($2 == "x" ? ($1 in hash ? hash[$1] : "*") : $2) ~ /^[!*]+$/ ? 0 : 1
    print "user " $1 ":" $3 ":" $4 ":" ($1 in local) ":" password ":" expiry[$1] ":" $5 ":" $6 ":" $7
  }'
printf '%s\n' "$accounts" | cut -d: -f6 | tr '\n' '\0' | xargs -0 stat -c 'born %W %n' -- 2>/dev/null
cut -d: -f1,3,4 /etc/group | tag group
find $records -mindepth 2 -maxdepth 2 -name record -exec awk '{ n = split(FILENAME, path, "/"); print "record", path[n - 1], $0 }' {} + 2>/dev/null

files $spools | tag crontab
files /var/lib/systemd/linger | tag linger
if has atq; then atq | awk '{ print "at", $1, $NF }'; fi

if has sudo && [ -e /etc/sudoers ]; then
  rules=$({ echo /etc/sudoers; files /etc/sudoers.d | grep -v '[.~][^/]*$'; visudo -c 2>/dev/null | sed -n 's/: parsed OK$//p'; } |
    sort -u | while IFS= read -r file; do awk '/^[ \t]*([^# \t]|#[0-9])/ { print FILENAME "\t" $0 }' "$file"; done)
  printf '%s\n' "$rules" | tag sudoers
  # sudo is slow, so it is asked only about the accounts that a rule mentions, and those that sessctl has closed.
  printf '%s\n' "$accounts" | RULES="$(printf '%s\n' "$rules" | cut -f2-)" CLOSED="$(names $records)" awk -F: '
    BEGIN {
      split(ENVIRON["RULES"], list, /[ \t\n,=!"]+/); for (i in list) word[list[i]] = 1
      split(ENVIRON["CLOSED"], list, "\n"); for (i in list) closed[list[i]] = 1
      while ((getline < "/etc/group") > 0) if (("%" $1) in word || ("%#" $3) in word) {
        gid[$3] = 1; split($4, list, ","); for (i in list) word[list[i]] = 1
      }
    }
    $3 != 0 && ($1 in word || ("#" $3) in word || $4 in gid || ($1 "." $3) in closed) { print $1 }' |
    while IFS= read -r name; do
      answer=$(sudo -n -l -U "$name" 2>/dev/null)
      case $answer in
        *"is not allowed to run sudo"*) ;;
        *"may run the following"*) echo "may-sudo $name" ;;
        *) echo "failure sudo -l does not say what $name may run" ;;
      esac
    done
fi

listener=$(pgrep -o --ns $$ --nslist mnt -U 0 -f '^sshd: .*\[listener\]' 2>/dev/null)
flags=$([ -z "$listener" ] || ps -ww -o args= -p "$listener" | sed 's/^sshd: [^ ]*//; s/ \[listener\].*//')
flag() { printf '%s\n' $flags | awk -v name="$1" 'last == name { print name, $0 } { last = $0 }'; }
config=$(flag -f | cut -d' ' -f2)
sshd_flags="$(flag -f) $(flag -o | grep =)"
settings() {
  if ! has sshd; then echo "authorizedkeysfile .ssh/authorized_keys .ssh/authorized_keys2"; return; fi
  sshd -T $sshd_flags -C "user=$1,host=localhost,addr=127.0.0.1" 2>/dev/null |
    grep -E '^(authorizedkeys(file|command)|trustedusercakeys|revokedkeys) ' || {
    echo "failure sshd -T fails, so only the usual key files were read" >&3
    echo "authorizedkeysfile .ssh/authorized_keys .ssh/authorized_keys2"
  }
}
exec 3>&1
usual=$(settings root)
# Without a Match block, one answer holds for every account.
varies=$(cat $config /etc/ssh/sshd_config $(files /etc/ssh/sshd_config.d) 2>/dev/null |
  grep -iE '^[[:space:]]*(match|include)' | grep -vF '/etc/ssh/sshd_config.d/*')
printf '%s\n' "$accounts" | while IFS=: read -r name _ uid gid _ home _; do
  own=$usual
  [ -z "$varies" ] || own=$(settings "$name")
  while read -r setting values; do
    [ "$values" != none ] || continue
    [ "$setting" = authorizedkeysfile ] || { printf 'sshd %s %s %s\n' "$name" "$setting" "$values"; continue; }
    for path in $values; do
      case $path in *%*) path=$(P=$path U=$name I=$uid H=$home awk 'BEGIN {
        to["u"] = ENVIRON["U"]; to["U"] = ENVIRON["I"]; to["h"] = ENVIRON["H"]; to["%"] = "%"
        for (rest = ENVIRON["P"]; at = index(rest, "%"); rest = substr(rest, at + 2))
          printf "%s%s", substr(rest, 1, at - 1), to[substr(rest, at + 1, 1)]
        print rest }') ;;
      esac
      case $path in /*) ;; *) path=$home/$path ;; esac
      # On NFS, root may not be let into a home folder.
      [ -e "$path" ] || { [ -d "$home" ] && [ ! -x "$home" ]; } || continue
      printf 'key-file %s %s\n' "$name" "$path"
      { as "$uid" "$gid" sh -c '
        [ -f "$1" ] && [ -r "$1" ] || exit 0
        real=$(readlink -f "$1" | tr -d "\n")
        printf "place %s %s %s\n" "$(stat -c %u "$(dirname "$real")")" "$(stat -L -c %s "$1")" "$real"
        { head -c ${KEY_FILE_LIMIT} "$1"; echo; } | sed -n "s/^[[:space:]]*[^#[:space:]]/key &/p"' sh "$path" 2>/dev/null ||
        printf '\nunread\n'; } | tag in-file
    done
  done <<END
$own
END
done

list=$(printf '%s\n' "$usual" | sed -n 's/^revokedkeys \(\/.*\)/\1/p')
if [ -f "$list" ] && [ "$(head -c 6 "$list")" = SSHKRL ]; then
  printf 'revocation-list krl %s\n' "$list"
  ssh-keygen -Q -l -f "$list" | sed -n 's/^hash: SHA256:/revoked /p'
elif [ -f "$list" ]; then
  printf 'revocation-list text %s\n' "$list"
  { cat "$list"; echo; } | sed -n 's/^[[:space:]]*[^#[:space:]]/revoked &/p'
fi

has ss || ! has sshd || echo "failure ss is not installed, so open connections cannot be listed"
sockets=$(ss -tnpH state established 2>/dev/null | grep -F '"sshd')
printf '%s\n' "$sockets" | tag socket
# The last login from each open connection's address, and each certificate that has been used.
{
  cat /var/log/auth.log.1 /var/log/auth.log /var/log/secure $(flag -E | cut -d' ' -f2)
  ! has journalctl || timeout 5 journalctl -q -b -o cat _UID=0 _COMM=sshd _COMM=sshd-session
} 2>/dev/null | grep -aE '^([^[]* sshd(-session)?\[[0-9]+\]: )?Accepted ' | tr -d '\r' | PEERS=$(printf '%s\n' "$sockets" | awk '{ printf "%s ", $4 }') awk '
  { $0 = substr($0, index($0, "Accepted ")) }
  index(ENVIRON["PEERS"], ":" $8 " ") { last[$6 " " $8] = $0 }
  $10 ~ /-CERT$/ { certified[$4 " " $11] = $0 }
  END { for (i in certified) print "certified", certified[i]; for (i in last) print "login", last[i] }'
`;
