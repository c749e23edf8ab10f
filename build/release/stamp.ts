/** An address goes between quotes in a shell script and in Ruby, so it may hold nothing that either would read. */
export function checkedUrl(url: string): string {
  if (!/^(https?|file):\/\/[\w.~:/@%+=,[\]-]+$/.test(url)) {
    throw new Error(`"${url}" is not a plain https, http or file address.`);
  }
  return url.replace(/\/+$/, "");
}

/** Gives install.sh the address and the version that it uses unless told otherwise. */
export function stampInstaller(script: string, baseUrl: string, version: string): string {
  const blanks = "STAMPED_BASE_URL=''\nSTAMPED_VERSION=''\n";
  if (!script.includes(blanks)) throw new Error("install.sh has lost the lines that a release stamps.");
  return script.replace(blanks, `STAMPED_BASE_URL='${baseUrl}'\nSTAMPED_VERSION='${version}'\n`);
}
