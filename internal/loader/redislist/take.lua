-- Returns the open batch, or opens one with the list's oldest items, as
-- {age in milliseconds, token, item, ...}. The age stands alone if the batch is
-- still another daemon's, and the reply is empty if there is nothing to take.
local list, batch = KEYS[1], KEYS[2]
local daemon, serial = ARGV[1], ARGV[2]
local most_items, most_bytes, patience = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local token = redis.call('LINDEX', batch, 0)
if not token then
  local count = math.min(most_items, redis.call('LLEN', list))
  if count == 0 then
    return {}
  end
  -- A Redis at its maxmemory runs a script only if its first write cannot grow.
  redis.call('LTRIM', batch, 0, -1)
  token = string.format('%.0f %s %s', now, daemon, serial)
  redis.call('RPUSH', batch, token)
  local bytes = 0
  while count > 0 and bytes < most_bytes do
    bytes = bytes + #redis.call('LMOVE', list, batch, 'RIGHT', 'RIGHT')
    count = count - 1
  end
end

local opened, owner = string.match(token, '^(%d+) (%w+) ')
if not opened then
  return redis.error_reply('ERR ' .. batch .. ' holds something that smsd did not put there')
end
local age = now - opened
local reply = {}
if owner == daemon or math.abs(age) >= patience then
  reply = redis.call('LRANGE', batch, 0, -1)
end
table.insert(reply, 1, string.format('%.0f', age))
return reply
