-- Works on MySQL, MariaDB and SQLite. The messages exist only if your own changes commit.
BEGIN;

-- UPDATE orders SET state = 'shipped' WHERE id = 17;
INSERT INTO sms (phone, content) VALUES ('+12025550101', 'Your order A17 has shipped.');

INSERT INTO sms (phone, content, campaign, priority, ref)
VALUES ('+12025550102', 'Your code is 493021.', 'login', 10, 'user-42');

COMMIT;
