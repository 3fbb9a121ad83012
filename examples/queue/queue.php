<?php
// Usage: SMSD_TOKEN=... php queue.php PHONE TEXT KEY

// Returns the message's id. Calling again with the same key returns the same id, and sends nothing more.
function queue_sms(string $phone, string $text, string $key): int
{
    $url = (getenv('SMSD_URL') ?: 'http://127.0.0.1:8025') . '/v1/messages';
    $reply = file_get_contents($url, false, stream_context_create(['http' => [
        'method' => 'POST',
        'header' => [
            'Authorization: Bearer ' . getenv('SMSD_TOKEN'),
            'Content-Type: application/json',
            'Idempotency-Key: ' . rawurlencode($key),
        ],
        'content' => json_encode(['phone' => $phone, 'content' => $text], JSON_THROW_ON_ERROR),
        'timeout' => 30,
        'ignore_errors' => true, // the body of an error says what is wrong
    ]]));
    $answer = json_decode((string) $reply, true);
    return $answer['id'] ?? throw new RuntimeException($answer['detail'] ?? 'smsd did not answer');
}

echo queue_sms($argv[1], $argv[2], $argv[3]), "\n";
