const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const ON_A_MAC = ["Chromium", "Google Chrome"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

export const findChromium = () => [...NAMES, ...ON_A_MAC].map((name) => Bun.which(name)).find(Boolean);

export const NO_CHROMIUM = `The dashboard's tests need Chromium or Chrome on PATH, and fail without it. To install it:
  Debian: sudo apt-get install chromium
  macOS:  brew install --cask google-chrome
Or run \`bash .ci/tools\`, which installs all that the tests need.`;
