// An immutable store: reducers copy state with spread, and subscribers select from it.
const reducers = {
  add: (state, { id, room }) => ({ ...state, lights: { ...state.lights, [id]: { id, room, level: 0, tags: [] } } }),
  dim: (state, { id, level }) => ({ ...state, lights: { ...state.lights, [id]: { ...state.lights[id], level } } }),
  tag: (state, { id, tag }) => {
    const { tags, ...rest } = state.lights[id];
    return { ...state, lights: { ...state.lights, [id]: { ...rest, tags: [...new Set([...tags, tag])].slice(-3) } } };
  },
};

function createStore(state) {
  const subscribers = new Set();
  return {
    dispatch({ type, ...payload }) {
      state = { ...reducers[type](state, payload), history: [type, ...state.history].slice(0, 5) };
      subscribers.forEach((notify) => notify(state));
    },
    watch(select, onChange) {
      let last;
      subscribers.add((next) => {
        const value = select(next);
        if (!Object.is(value, last)) onChange((last = value));
      });
    },
  };
}

const store = createStore({ lights: {}, history: [] });
let changes = 0;
let brightness = 0;
store.watch(({ lights }) => lights.l3?.tags?.at(-1), () => changes++);
store.watch(
  ({ lights }) => Object.values(lights).reduce((sum, { level }) => sum + level, 0),
  (sum) => (brightness = (brightness + sum) % 1000003),
);
for (let i = 0; i < 12; i++) store.dispatch({ type: "add", id: `l${i}`, room: i % 4 });
for (let i = 0; i < 30000; i++) {
  const id = `l${(i * 7) % 12}`;
  store.dispatch(i % 5 ? { type: "dim", id, level: i % 100 } : { type: "tag", id, tag: `t${i % 7}` });
}
console.log(changes, brightness);
