# Functions for the scripts that read the plugins' plugin.toml files. $root is the source folder.

# note_of PLUGIN KEY prints a text value, or nothing if there is no such plugin or key.
note_of() {
  local file
  file=$(grep -lxF "name = \"$1\"" "$root"/plugins/*/plugin.toml) || return 0
  sed -nE "s/^$2 = \"(.*)\"$/\1/p" "$file"
}

# plugins_with KEY prints the names of the plugins that have that key.
plugins_with() {
  grep -lZ "^$1 = " "$root"/plugins/*/plugin.toml | xargs -0 sed -nE 's/^name = "(.*)"$/\1/p'
}
