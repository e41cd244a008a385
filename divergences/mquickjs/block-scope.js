// Reason: Minified bundles reuse a catch variable's name, and today's code needs block scope throughout.
function siblings() {
  var seen = "";
  try { throw "a"; } catch (e) { seen += e; }
  try { throw "b"; } catch (e) { seen += e; }
  return seen + typeof e;
}
if (siblings() !== "abundefined") throw new Error(siblings());
