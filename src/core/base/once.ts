export function once<Value>(make: () => Value): () => Value {
  let made: [Value] | undefined;
  return () => {
    made ??= [make()];
    return made[0];
  };
}
