// The shell functions that edit a host. Each is safe to repeat, and takes names and paths only as arguments.
import { SUDO_MARK } from "./read-script.ts";

export const EDIT_FUNCTIONS = String.raw`
failed=
step() { ("$@") || { echo "$1 failed" >&2; failed=1; }; }

# The name may have gone to another account since the host was read.
same() { [ "$(id -u -- "$1" 2>/dev/null)" = "$2" ] || die "$1 no longer has the uid $2"; }

remember() {
  folder=$records/$1; shift
  mkdir -p "$folder" && touch "$folder/record" || exit
  for line; do grep -qxF -- "$line" "$folder/record" || printf '%s\n' "$line" >>"$folder/record" || exit; done
}
forget() { [ ! -f "$records/$1/record" ] || sed -i -E "/^($2) /d" "$records/$1/record"; }

# Another program may hold the lock on /etc/passwd for a moment.
patiently() { for _ in 1 2 3; do "$@" 2>/dev/null && return; sleep 0.2; done; "$@"; }
modify() { name=$1; same "$name" "$2"; shift 2; patiently usermod "$@" -- "$name"; }
no_shell() { modify "$1" "$2" -s "$(command -v nologin || echo /bin/false)"; }

# Without PAM, sshd refuses keys too while the password begins with "!".
allow_keys() {
  if [ "$(getent shadow -- "$1" | cut -d: -f2)" = '!' ] && sshd -T 2>/dev/null | grep -qx 'usepam no'; then
    modify "$1" "$2" -p '*'
  fi
}

is_member() { G=$2 awk -F: '$1 == ENVIRON["G"] { print $4 }' /etc/group | tr , '\n' | grep -qxF -- "$1"; }
leave_group() { same "$1" "$2"; ! is_member "$1" "$3" || patiently gpasswd -d "$1" -- "$3"; }
forget_sudo() { rm -f -- "/run/sudo/ts/$1" "/run/sudo/ts/$2" "/var/db/sudo/ts/$1" "/var/db/sudo/ts/$2"; }

# swap_rule FILE OLD NEW. sudo skips a name with a dot in it, so the copy is never in force.
swap_rule() {
  file=$(readlink -f "$1") && copy=$(mktemp "$file.XXXXXX") || exit
  trap 'rm -f "$copy"' EXIT
  cp -a "$file" "$copy" && OLD=$2 NEW=$3 awk '{ print ($0 == ENVIRON["OLD"] ? ENVIRON["NEW"] : $0) }' "$file" >"$copy" || exit
  visudo -cqf "$copy" || ! visudo -cqf "$file" || die "$file would no longer be valid"
  mv -f "$copy" "$file"
}
drop_rule() { [ ! -f "$1" ] || swap_rule "$1" "$2" "${SUDO_MARK}$2"; }
restore_rule() {
  grep -qxF -e "${SUDO_MARK}$2" -e "$2" -- "$1" || die "$1 no longer has the rule that was commented out"
  swap_rule "$1" "${SUDO_MARK}$2" "$2"
}

# drop_key FOLDER FILE OWNER KEY. The folder's owner makes the edit, so a link swapped in meanwhile gains nothing.
drop_key() {
  cd -P "$1" 2>/dev/null || exit 0
  [ "$(pwd -P)" = "$1" ] && [ "$(stat -c %u .)" = "$3" ] || die "$1 has changed since it was read"
  as "$3" "$(id -g "$3" 2>/dev/null || echo 65534)" sh -c '
    [ -f "$1" ] || exit 0
    [ -w . ] || chmod u+w .
    sed -i "/^[[:space:]]*#/! { \#$2#d }" "$1"' sh "./$2" "$4"
}
revoke_in_text() { [ -f "$1" ] && { grep -qxF -- "$2" "$1" || { sed -i --follow-symlinks '$a\' "$1" && echo "$2" >>"$1"; }; }; }
revoke_in_krl() { [ -f "$1" ] && echo "hash: $2" | ssh-keygen -q -k -u -f "$1" -; }

keep_copy() { folder=$records/$1 name=$2; shift 2; mkdir -p "$folder" && "$@" >"$folder/$name.$(date +%Y%m%dT%H%M%S.%N)"; }
drop_crontab() { [ ! -e "$2" ] || { keep_copy "$1" crontab cat "$2" && rm -f "$2"; }; }
drop_at() { ! atq | cut -f1 | grep -qx "$2" || { keep_copy "$1" "at-$2" at -c "$2"; atrm "$2" || true; }; }
drop_linger() { loginctl disable-linger "$1" 2>/dev/null || rm -f -- "/var/lib/systemd/linger/$1"; }

# end_processes UID PID:TICKS...  Ends these, all of UID's unless that is "-", and what runs under them.
# They are stopped first, so that none can start another, or lose the parent that it is known by.
end_processes() {
  uid=$1; shift
  stopped=
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    found=$(processes | awk -v uid="$uid" -v chosen=" $* " -v self=$$ '
      { parent[$1] = $2; real[$1] = $3; login[$1] = $4; space[$1] = $5; if (index(chosen, " " $1 ":" $6 " ")) ends[$1] = 1 }
      END {
        for (pid in real) {
          isContained = space[pid] != space[self] && space[pid] != "-" && login[pid] != uid
          if (real[pid] == uid && !isContained) ends[pid] = 1
        }
        do {
          grew = 0
          for (pid in real) if (!(pid in ends) && parent[pid] in ends && login[pid] == login[parent[pid]]) ends[pid] = grew = 1
        } while (grew)
        for (pid = self; pid in parent; pid = parent[pid]) delete ends[pid]
        for (pid in ends) print pid
      }' | sort -n)
    [ "$found" != "$stopped" ] || break
    stopped=$found
    kill -s STOP $found 2>/dev/null
  done
  [ -z "$stopped" ] || { kill -s KILL $stopped 2>/dev/null; sleep 0.2; }
}

# One system call reaches all of an account's processes, even one that forks faster than a list can be read.
signal_all() { same "$1" "$2"; as "$2" 65534 sh -c 'kill -s "$1" -- -1' sh "$3" 2>/dev/null || true; }

# note_changed RECORD SINCE ACCOUNT FILE
note_changed() {
  changed=$(stat -L -c %.3Z -- "$4" 2>/dev/null) || exit 0
  if awk -v changed="$changed" -v since="$2" 'BEGIN { exit !(changed > since) }'; then remember "$1" "changed $3"; fi
}
`;
