#!/bin/sh
# Installs Rutter for one user. Nothing runs before the last line, so a download that is cut short does nothing.

# The release build fills these in.
STAMPED_BASE_URL=''
STAMPED_VERSION=''

ROLES='guard hook mcp service indexer'
NOTICES='LICENSE THIRD-PARTY-NOTICES.txt'

usage() {
  cat <<'EOF'
Usage: install.sh [OPTIONS]

  --version VERSION   The release to install; with --git, the tag vVERSION
  --prefix DIR        Install into DIR/bin. By default $RUTTER_PREFIX, or ~/.local
  --base-url URL      Where releases are served, each in a folder vVERSION. Or set RUTTER_BASE_URL
  --git URL           Clone this repository and build it
  --uninstall         Remove what was installed under the prefix

In a checkout, with no address or version, it builds that checkout.
EOF
}

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

fail() {
  say "install.sh: $1"
  exit "${2:-1}"
}

set_option() {
  [ -n "$2" ] || fail "$1 needs a value." 2
  case $1 in
    --version) version=${2#v} ;;
    --prefix) prefix=$2 ;;
    --base-url) base_url=$2 ;;
    --git) git_url=$2 ;;
  esac
}

read_options() {
  version='' git_url='' action=install_rutter
  base_url=${RUTTER_BASE_URL:-}
  prefix=${RUTTER_PREFIX:-${HOME:+$HOME/.local}}
  while [ $# -gt 0 ]; do
    case $1 in
      --version | --prefix | --base-url | --git)
        set_option "$1" "${2:-}"
        shift
        ;;
      --version=* | --prefix=* | --base-url=* | --git=*) set_option "${1%%=*}" "${1#*=}" ;;
      --uninstall) action=uninstall_rutter ;;
      -h | --help) action=usage ;;
      *) fail "$1 is not an option. See --help." 2 ;;
    esac
    shift
  done
  case $version in *[!0-9A-Za-z.+-]*) fail "$version is not a version." 2 ;; esac
  # The shell leaves the tilde of --prefix=~/tools as it is.
  case $prefix in
    '') fail 'HOME is not set. Give --prefix.' 2 ;;
    /*) ;;
    \~ | \~/*) prefix=$HOME${prefix#?} ;;
    *) prefix=$PWD/$prefix ;;
  esac
  prefix=${prefix%/}
  bin=$prefix/bin
}

detect_platform() {
  case $(uname -s)-$(uname -m) in
    Linux-x86_64) platform=linux-x64 ;;
    Linux-aarch64 | Linux-arm64) platform=linux-arm64 ;;
    Darwin-arm64) platform=darwin-arm64 ;;
    Darwin-x86_64)
      # A shell under Rosetta says x86_64 on Apple silicon.
      [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ] || fail 'There is no build for Intel Macs.'
      platform=darwin-arm64
      ;;
    *) fail "There is no build for $(uname -s) on $(uname -m)." ;;
  esac
  case $(sw_vers -productVersion 2>/dev/null) in 10.* | 11.* | 12.* | 13.*) fail 'Rutter needs macOS 14 or later.' ;; esac
  case $(ldd --version 2>&1) in *musl*) fail 'There is no build for musl, as on Alpine. Rutter needs glibc.' ;; esac
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --connect-timeout 30 --speed-limit 1 --speed-time 60 --output "$2" --url "$1"
  elif has wget; then
    wget -q -T 60 -t 2 -O "$2" -- "$1"
  else
    fail 'It needs curl or wget.'
  fi || fail "Could not download $1. Nothing was changed."
}

digest_of() {
  if has sha256sum; then
    sha256sum <"$1"
  elif has shasum; then
    shasum -a 256 <"$1"
  else
    fail 'It needs sha256sum or shasum to verify the download.'
  fi
}

fetch_release() {
  base_url=${base_url:-$STAMPED_BASE_URL}
  version=${version:-$STAMPED_VERSION}
  [ -n "$base_url" ] || fail 'This copy knows no download address. Give --base-url or --git, or run it in a checkout.' 2
  [ -n "$version" ] || fail 'This copy belongs to no release. Give --version.' 2
  folder=${base_url%/}/v$version
  archive=rutter-$version-$platform.tar.gz

  download "$folder/SHA256SUMS" "$work/SHA256SUMS"
  expected=$(awk -v name="$archive" '$2 == name { print $1 }' "$work/SHA256SUMS")
  [ -n "$expected" ] || fail "$folder/SHA256SUMS does not list $archive. Nothing was changed."
  say "Downloading $folder/$archive"
  download "$folder/$archive" "$work/$archive"
  actual=$(digest_of "$work/$archive")
  [ "${actual%% *}" = "$expected" ] || fail "$archive does not match its checksum. Nothing was changed."
  built=$work/unpacked
  mkdir "$built"
  tar -xzof "$work/$archive" -C "$built" || fail "Could not unpack $archive. Nothing was changed."
}

build_source() {
  has npm || has bun || fail 'Building from source needs npm or Bun.'
  say "Building $1"
  built=$work/built
  sh "$1/build/bun.sh" build/compile.ts "$built" || fail 'The build failed. Nothing was changed.'
}

obtain() {
  if [ -n "$git_url" ]; then
    git clone --quiet --depth 1 ${version:+--branch "v$version"} -- "$git_url" "$work/source" ||
      fail "Could not clone $git_url."
    build_source "$work/source"
  # Piped, $0 is the shell's name, and the current folder must not be taken for a checkout.
  elif [ -z "$base_url$version$STAMPED_VERSION" ] && [ "${0##*/}" = install.sh ] && [ -f "$(dirname "$0")/build/compile.ts" ]; then
    build_source "$(dirname "$0")"
  else
    fetch_release
  fi
}

completion_file() {
  case $1 in
    bash) echo bash-completion/completions/rutter ;;
    zsh) echo zsh/site-functions/_rutter ;;
    fish) echo fish/vendor_completions.d/rutter.fish ;;
  esac
}

install_extras() {
  for shell in bash zsh fish; do
    file=$prefix/share/$(completion_file $shell)
    mkdir -p "${file%/*}" && "$bin/rutter" completions $shell >"$file" || return
  done
  for file in $NOTICES; do
    [ -f "$built/$file" ] || continue
    mkdir -p "$prefix/share/doc/rutter" && cp "$built/$file" "$prefix/share/doc/rutter/" || return
  done
}

explain_path() {
  case :$PATH: in
    *:"$bin":* | *:"$bin"/:*)
      found=$(command -v rutter)
      cmp -s "$found" "$bin/rutter" || say "Another rutter comes first on your PATH: $found"
      return
      ;;
  esac
  say "$bin is not on your PATH. To put it there:"
  case ${SHELL:-} in
    */fish) say "  fish_add_path \"$bin\"" ;;
    */zsh) say "  add this to ~/.zshrc:  export PATH=\"$bin:\$PATH\"" ;;
    */bash) say "  add this to ~/.bashrc:  export PATH=\"$bin:\$PATH\"" ;;
    *) say "  add this to ~/.profile:  export PATH=\"$bin:\$PATH\"" ;;
  esac
}

install_rutter() {
  detect_platform
  work=$(mktemp -d "${TMPDIR:-/tmp}/rutter-install.XXXXXX")
  staged=$bin/.rutter-$$
  trap 'rm -rf "$work"; rm -f "$staged" 2>/dev/null' EXIT
  trap 'exit 1' HUP INT TERM
  obtain

  [ ! -d "$bin/rutter" ] || fail "$bin/rutter is a folder. Move it, or choose another --prefix."
  # Staged beside its place and renamed, so that a hook meets the old binary or the new, never a part of one.
  { mkdir -p "$bin" && cp "$built/rutter" "$staged" && chmod 755 "$staged"; } ||
    fail "Could not write to $bin. Choose another --prefix."
  installed=$("$staged" --version) || fail 'The new binary does not run on this machine. Nothing was changed.'
  mv -f "$staged" "$bin/rutter"
  for role in $ROLES; do
    [ "$(readlink "$bin/rutter-$role")" = rutter ] || ln -sfn rutter "$bin/rutter-$role"
  done
  install_extras || say "Could not write the completions and notices under $prefix/share."

  say "Installed $installed in $bin."
  explain_path
  say 'Next, in a project: rutter install'
}

uninstall_rutter() {
  [ -f "$bin/rutter" ] || fail "There is no rutter in $bin. Give the --prefix that it was installed with."
  for role in $ROLES; do
    if [ "$(readlink "$bin/rutter-$role")" = rutter ]; then rm "$bin/rutter-$role"; fi
  done
  rm "$bin/rutter"
  for shell in bash zsh fish; do rm -f "$prefix/share/$(completion_file $shell)"; done
  for file in $NOTICES; do rm -f "$prefix/share/doc/rutter/$file"; done
  rmdir "$prefix/share/doc/rutter" 2>/dev/null || true
  say "Removed Rutter from $bin. Memories, settings and the model's cache are kept."
  say "A project's hooks stay in the agent's settings unless 'rutter uninstall' was run there."
}

main() {
  set -eu
  read_options "$@"
  # Piped, standard input is this script, which no child may read.
  "$action" </dev/null
}

{ main "$@"; }
