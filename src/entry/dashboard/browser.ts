/** Other users can read a process's arguments, so give it only an address that is safe there. */
export async function openInBrowser(url: string): Promise<void> {
  const opener = Bun.which(process.platform === "darwin" ? "open" : "xdg-open");
  // Detached, since an opener may become the browser, which Ctrl-C here must not end.
  const child = opener && Bun.spawn([opener, url], { stdio: ["ignore", "ignore", "ignore"], detached: true });
  if (!child || (await child.exited) !== 0)
    console.warn("rutter: No browser could be opened. Open the address yourself.");
}
