// What the lines that walk.js prints mean. tsc's complaint names the members that differ.

/** Members that a constructor puts on each instance, so that the ROM cannot show them. */
type OwnField = "target" | "tag" | "value" | "name" | "message" | "stack" | "cause";

type Disagreement<Declared, Present> =
  | (Exclude<Present, Declared> extends infer Name ? (Name extends string ? `${Name} is not declared` : never) : never)
  | (Exclude<Declared, Present> extends infer Name ? (Name extends string ? `${Name} is not in the ROM` : never) : never);

type Statics<Type, Present> = Disagreement<Exclude<keyof Type, "prototype">, Present>;
type Members<Type, Present> = Disagreement<Exclude<keyof Type, Exclude<OwnField, Present>>, Present>;
type Agree<Differences extends never> = Differences;
