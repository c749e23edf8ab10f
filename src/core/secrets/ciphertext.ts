// Values that were encrypted in order to be committed. Each is told by its own shape, wherever it stands, so that one
// which was left in the clear beside them is still found.

const BASE64 = String.raw`[A-Za-z\d+/]{16,}={0,2}`;

const ENVELOPE = new RegExp(
  `^(?:${[
    // SOPS and eyaml
    String.raw`ENC\[(?:AES256_GCM,data:|(?:PKCS7|GPG|KMS),)`,
    // ejson
    String.raw`EJ\[1:${BASE64}:`,
    // Jasypt
    String.raw`ENC\(${BASE64}\)`,
    // dotenvx, and Vault's transit engine
    String.raw`(?:encrypted|vault:v\d+):${BASE64}`,
    // Spring Cloud Config
    String.raw`\{cipher\}`,
    String.raw`\$ANSIBLE_VAULT;`,
    "-----BEGIN (?:PGP MESSAGE|AGE ENCRYPTED FILE)-----",
  ].join("|")})`,
);

/** A SealedSecret's value starts with the size of its session key, which RSA makes 256, 384 or 512 bytes. */
function isSealed(value: string): boolean {
  const bytes = Buffer.from(/^[A-Za-z\d+/]*/.exec(value)?.[0] ?? "", "base64");
  const keySize = bytes.length > 2 ? bytes.readUInt16BE() : 0;
  return [256, 384, 512].includes(keySize) && bytes.length > keySize;
}

/** Whether such a value starts at the offset. */
export function isCiphertext(text: string, start = 0): boolean {
  const value = text.slice(start, start + 1024);
  return ENVELOPE.test(value) || isSealed(value);
}
