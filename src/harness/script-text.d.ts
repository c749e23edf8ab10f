// The scripts that an install writes are imported as text.
declare module "*.js" {
  const text: string;
  export default text;
}
