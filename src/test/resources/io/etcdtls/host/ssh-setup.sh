# The words that SshAgreementIT's set-ups are written in. It is sourced in a folder that holds the keys.
# Both programs take the first value of an option, so a set-up beats the defaults that "finish" adds.

server() { echo "$*" >>sshd_config; }
client() { echo "$*" >>config; }

# known [MARKER] PATTERNS KEY
known() { echo "${*:1:$#-1} $(<"${!#}.pub")" >>known_hosts; }
authority() { known @cert-authority "${1:-*}" ca; }
allow() { cat "$1.pub" >>authorized_keys; }
identity() { client IdentityFile "$PWD/$1"; }
agent() { client IdentityAgent "$PWD/../agent"; }

# sign KEY SSH_KEYGEN_OPTION...
sign() { ssh-keygen -q -s "${CA:-ca}" -I test "${@:2}" "$1.pub"; }

# certified KEY SSH_KEYGEN_OPTION...: the host shows a certificate
certified() {
  sign "$@"
  server HostKey "$PWD/$1"
  server HostCertificate "$PWD/$1-cert.pub"
}

# badge KEY: the host takes only certificates, and the file "badge" is one
badge() {
  sign "$1" -n root
  mv "$1-cert.pub" badge
  server TrustedUserCAKeys "$PWD/ca.pub"
  touch authorized_keys
}

finish() {
  [[ -e known_hosts ]] || known 127.0.0.1 host
  [[ -e authorized_keys ]] || allow user
  grep -qs IdentityFile config || identity user
  grep -qs '^HostKey ' sshd_config || server HostKey "$PWD/host"
  printf '%s\n' >>sshd_config 'ListenAddress 127.0.0.1:22' 'ListenAddress 127.0.0.1:2222' 'PidFile none' \
    "AuthorizedKeysFile $PWD/authorized_keys" 'StrictModes no' 'AuthenticationMethods publickey' \
    'KexAlgorithms curve25519-sha256' "SetEnv HOME=$PWD"
  printf '%s\n' >>config 'Host *' 'HostName 127.0.0.1' 'IdentityAgent none' 'UpdateHostKeys no' \
    "UserKnownHostsFile $PWD/known_hosts" 'GlobalKnownHostsFile /dev/null'
}
