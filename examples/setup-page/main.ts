import { goOnline } from "./setup";

const { ssid, address } = await goOnline({
  port: Number(import.meta.env.PORT ?? 80),
  password: import.meta.env.SETUP_PASSWORD,
  onOffer: ({ name, password, url }) => console.log(`Join "${name}" with the password ${password} and open ${url}`),
});
console.log(`On "${ssid}" as ${address}`);
