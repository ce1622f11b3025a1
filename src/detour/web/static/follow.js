// At the address of an earlier start: go on to the present one, if this browser may. See pairing.py.

const answer = await fetch("/moved", { headers: { "Detour-Key": localStorage.getItem("key") } });
const { moved_to: address } = await answer.json();
if (/^\/\w+\/$/.test(address)) location.replace(address + location.hash);
