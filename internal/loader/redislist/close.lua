-- Closes a batch, unless that has been done. After the counts come the dead
-- letters, the items to give back to the list, and those to keep as a new batch.
local list, batch, dead = KEYS[1], KEYS[2], KEYS[3]
local token, daemon, serial = ARGV[1], ARGV[2], ARGV[3]
local first_dead = 6
local first_back = first_dead + ARGV[4]
local first_kept = first_back + ARGV[5]

if redis.call('LINDEX', batch, 0) ~= token then
  return 0
end
-- A script that fails is not undone, so what can fail comes first.
redis.call('LLEN', list)
redis.call('LTRIM', batch, 0, -1) -- see take.lua
for i = first_dead, first_back - 1 do
  redis.call('LPUSH', dead, ARGV[i])
end
for i = first_kept - 1, first_back, -1 do
  redis.call('RPUSH', list, ARGV[i])
end
redis.call('LTRIM', batch, 1, 0)
if first_kept <= #ARGV then
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  redis.call('RPUSH', batch, string.format('%.0f %s %s', now, daemon, serial), unpack(ARGV, first_kept))
end
return 1
