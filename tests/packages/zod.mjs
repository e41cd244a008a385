import * as z from "zod";

// By default zod compiles its object parsers with `new Function`. It falls back by itself on a device.
const Pin = z.number().int().min(0).max(48);
const Sensor = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("analog"), pin: Pin, scale: z.number().positive().default(1) }),
  z.strictObject({ kind: z.literal("i2c"), address: z.string().regex(/^0x[0-7][0-9a-f]$/i).transform(Number) }),
]);
const Zone = z.object({
  name: z.string().trim().min(1),
  get zones() {
    return z.array(Zone).optional();
  },
});
const Device = z
  .object({
    id: z.uuid(),
    owner: z.email(),
    address: z.ipv4(),
    installed: z.iso.datetime(),
    mode: z.enum(["eco", "boost"]),
    limits: z.tuple([z.coerce.number(), z.coerce.number()]),
    sensors: z.array(Sensor).min(1),
    labels: z.record(z.string(), z.union([z.string(), z.boolean()])),
    zone: Zone,
  })
  .refine(({ limits }) => limits[0] < limits[1], { path: ["limits"], error: "low must be below high" });

const good = {
  id: "3f2b8c1e-9a4d-4e7f-8b21-0c5d6e7f8a9b",
  owner: "owner@example.com",
  address: "192.0.2.7",
  installed: "2024-02-29T12:00:00Z",
  mode: "eco",
  limits: ["5", 30],
  sensors: [{ kind: "analog", pin: 4 }, { kind: "i2c", address: "0x3C" }],
  labels: { floor: "1", outdoor: false },
  zone: { name: " house ", zones: [{ name: "attic" }] },
  ignored: true,
};
const changes = [
  {},
  { limits: [30, 5] },
  { id: "3f2b", owner: "nobody", address: "192.0.2.256", installed: "2023-02-29T12:00:00Z", mode: "off" },
  { sensors: [{ kind: "analog", pin: 4.5, scale: 0 }, { kind: "spi" }, { kind: "i2c", address: "0x80", speed: 1 }] },
  { labels: { floor: 1 }, zone: { name: "a", zones: [{ name: " " }, null] } },
];
for (const change of changes) {
  const result = Device.safeParse({ ...good, ...change });
  console.log(result.success ? JSON.stringify(result.data) : z.prettifyError(result.error));
}

try {
  z.map(z.string(), z.bigint().lt(2n ** 64n)).parse(new Map([["count", 2n ** 70n]]));
} catch (error) {
  console.log(error instanceof z.ZodError, error.name, error.issues[0].message);
}
console.log(JSON.stringify(z.toJSONSchema(z.object({ pin: Pin, zone: Zone }).partial({ pin: true }))));
const Unused = z.string().refine(async (name) => (await name) !== "taken", "it is taken");
console.log(JSON.stringify(z.flattenError((await Unused.safeParseAsync("taken")).error)));
