SET NAMES utf8mb4, time_zone = '+00:00';
CREATE TABLE `sms` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `phone` varchar(64) NOT NULL,
  `content` text NOT NULL,
  `campaign` varchar(100) DEFAULT 'default',
  `priority` int(11) NOT NULL DEFAULT 0,
  `send_at` timestamp(3) NULL DEFAULT NULL,
  `expires_at` timestamp(3) NULL DEFAULT NULL,
  `sender` varchar(32) DEFAULT NULL,
  `ref` varchar(255) DEFAULT NULL,
  `timezone` varchar(64) DEFAULT NULL,
  `lane` bigint(20) NOT NULL DEFAULT 0,
  `urgency` int(11) GENERATED ALWAYS AS (case when `lane` = 0 then `priority` else 0 end) STORED,
  `nonce` bigint(20) NOT NULL DEFAULT 0,
  `segments` int(11) NOT NULL DEFAULT 1,
  `attempts` int(11) NOT NULL DEFAULT 0,
  `created_at` timestamp(3) NOT NULL DEFAULT current_timestamp(3),
  `created_ms` bigint(20) NOT NULL DEFAULT 0,
  `start_ms` bigint(20) NOT NULL DEFAULT 0,
  `due_ms` bigint(20) NOT NULL DEFAULT 0,
  `expires_ms` bigint(20) NOT NULL DEFAULT 0,
  `failed_ms` bigint(20) NOT NULL DEFAULT 0,
  `fingerprint` bigint(20) NOT NULL DEFAULT 0,
  `doubt` tinyint(1) NOT NULL DEFAULT 0,
  `parts` text DEFAULT NULL,
  `provider` varchar(64) NOT NULL DEFAULT '',
  `error` varchar(600) NOT NULL DEFAULT '',
  `claim` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  KEY `sms_order` (`lane`,`urgency`,`due_ms`,`id`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_campaign` (
  `name` varchar(100) NOT NULL,
  `priority` int(11) NOT NULL DEFAULT 0,
  `paused` varchar(12) NOT NULL DEFAULT '',
  `hours` varchar(100) NOT NULL DEFAULT '',
  `ttl_ms` bigint(20) NOT NULL DEFAULT 0,
  `budget` bigint(20) NOT NULL DEFAULT 0,
  `essential` tinyint(1) NOT NULL DEFAULT 0,
  `redact` tinyint(1) NOT NULL DEFAULT 0,
  `created_ms` bigint(20) NOT NULL DEFAULT 0,
  `cancelled_ms` bigint(20) NOT NULL DEFAULT 0,
  `running` tinyint(1) NOT NULL DEFAULT 0,
  `turn` bigint(20) NOT NULL,
  PRIMARY KEY (`name`),
  KEY `sms_campaign_turn` (`turn`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_claim` (
  `token` bigint(20) NOT NULL,
  `lane` bigint(20) NOT NULL,
  `campaign` varchar(100) NOT NULL,
  `provider` varchar(64) NOT NULL,
  `packed` mediumblob NOT NULL,
  PRIMARY KEY (`token`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_daemon` (
  `id` bigint(20) NOT NULL,
  `lease_ms` bigint(20) NOT NULL,
  `report` mediumtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_event` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `hook` varchar(64) NOT NULL,
  `nonce` bigint(20) NOT NULL,
  `phone` varchar(64) NOT NULL DEFAULT '',
  `payload` mediumtext NOT NULL,
  `attempts` int(11) NOT NULL DEFAULT 0,
  `created_ms` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `sms_event_due` (`hook`,`due_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_fingerprint` (
  `import_id` bigint(20) NOT NULL,
  `turn` bigint(20) NOT NULL,
  `packed` mediumblob NOT NULL,
  PRIMARY KEY (`import_id`,`turn`)
) ENGINE=InnoDB;
CREATE TABLE `sms_hold` (
  `provider` varchar(64) NOT NULL,
  `scope` varchar(12) NOT NULL,
  `subject` varchar(100) NOT NULL,
  `cause` varchar(12) NOT NULL,
  `reason` varchar(120) NOT NULL,
  `since_ms` bigint(20) NOT NULL,
  `seen_ms` bigint(20) NOT NULL,
  `until_ms` bigint(20) NOT NULL,
  `strikes` int(11) NOT NULL,
  PRIMARY KEY (`provider`,`scope`,`subject`,`cause`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_import` (
  `id` bigint(20) NOT NULL,
  `state` varchar(12) NOT NULL,
  `began_ms` bigint(20) NOT NULL,
  `lease_ms` bigint(20) NOT NULL,
  `first_id` bigint(20) NOT NULL DEFAULT 0,
  `last_id` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_lane` (
  `id` bigint(20) NOT NULL,
  `campaign` varchar(100) NOT NULL,
  `import_id` bigint(20) NOT NULL DEFAULT 0,
  `hidden` tinyint(1) NOT NULL DEFAULT 0,
  `head_due` bigint(20) NOT NULL DEFAULT 0,
  `head_id` bigint(20) NOT NULL DEFAULT 0,
  `expires_ms` bigint(20) NOT NULL DEFAULT 0,
  `turn` bigint(20) NOT NULL,
  `lane_key` text NOT NULL,
  PRIMARY KEY (`id`),
  KEY `sms_lane_turn` (`turn`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_log` (
  `id` bigint(20) NOT NULL,
  `nonce` bigint(20) NOT NULL,
  `shelf` int(11) NOT NULL DEFAULT 0,
  `state` enum('sent','delivered','undelivered','failed','unknown','expired','suppressed','cancelled') NOT NULL DEFAULT 'sent',
  `campaign` varchar(100) NOT NULL,
  `phone` varchar(64) NOT NULL DEFAULT '',
  `provider` varchar(64) NOT NULL DEFAULT '',
  `provider_id` varchar(128) NOT NULL DEFAULT '',
  `priority` int(11) NOT NULL DEFAULT 0,
  `sender` varchar(32) NOT NULL DEFAULT '',
  `ref` varchar(255) NOT NULL DEFAULT '',
  `timezone` varchar(64) NOT NULL DEFAULT '',
  `attempts` int(11) NOT NULL DEFAULT 1,
  `segments` int(11) NOT NULL DEFAULT 1,
  `cost` bigint(20) NOT NULL DEFAULT 0,
  `reason` varchar(120) NOT NULL DEFAULT '',
  `error` varchar(600) NOT NULL DEFAULT '',
  `import_id` bigint(20) NOT NULL DEFAULT 0,
  `fingerprint` bigint(20) NOT NULL DEFAULT 0,
  `doubt` tinyint(1) NOT NULL DEFAULT 0,
  `parts` text DEFAULT NULL,
  `claim` bigint(20) NOT NULL DEFAULT 0,
  `created_ms` bigint(20) NOT NULL DEFAULT 0,
  `start_ms` bigint(20) NOT NULL DEFAULT 0,
  `expires_ms` bigint(20) NOT NULL DEFAULT 0,
  `finished_ms` bigint(20) NOT NULL DEFAULT 0,
  `receipt_ms` bigint(20) NOT NULL DEFAULT 0,
  `content` text NOT NULL,
  PRIMARY KEY (`id`,`nonce`),
  KEY `sms_log_phone` (`shelf`,`phone`),
  KEY `sms_log_provider_id` (`shelf`,`provider_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_meta` (
  `id` int(11) NOT NULL,
  `version` int(11) NOT NULL,
  `turn` bigint(20) NOT NULL DEFAULT 0,
  `logged` bigint(20) NOT NULL DEFAULT 0,
  `adopted` tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `sms_optout` (
  `phone` varchar(64) NOT NULL,
  `source` varchar(12) NOT NULL,
  `created_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`phone`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_part` (
  `shelf` int(11) NOT NULL DEFAULT 0,
  `provider_id` varchar(128) NOT NULL DEFAULT '',
  `id` bigint(20) NOT NULL,
  `nonce` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`shelf`,`provider_id`,`id`,`nonce`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_provider` (
  `name` varchar(64) NOT NULL,
  `slot_ns` bigint(20) NOT NULL DEFAULT 0,
  `slot_segments` int(11) NOT NULL DEFAULT 0,
  `accepted_ms` bigint(20) NOT NULL DEFAULT 0,
  `failed_ms` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_receipt` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `provider` varchar(64) NOT NULL,
  `provider_id` varchar(128) NOT NULL DEFAULT '',
  `message_id` bigint(20) NOT NULL DEFAULT 0,
  `nonce` bigint(20) NOT NULL DEFAULT 0,
  `state` varchar(12) NOT NULL,
  `reason` varchar(120) NOT NULL DEFAULT '',
  `fault` varchar(12) NOT NULL DEFAULT '',
  `shelf` int(11) NOT NULL DEFAULT 0,
  `arrived_ms` bigint(20) NOT NULL,
  `due_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `sms_receipt_due` (`due_ms`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_reply` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `provider` varchar(64) NOT NULL,
  `provider_id` varchar(128) NOT NULL,
  `phone` varchar(64) NOT NULL,
  `recipient` varchar(64) NOT NULL,
  `content` text NOT NULL,
  `intent` varchar(12) NOT NULL,
  `received_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `sms_reply_phone` (`phone`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_request` (
  `name` char(64) NOT NULL,
  `digest` varchar(64) NOT NULL DEFAULT '',
  `ids` mediumtext NOT NULL,
  `keep_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`name`),
  KEY `sms_request_keep` (`keep_ms`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
CREATE TABLE `sms_shelf` (
  `id` int(11) NOT NULL,
  `opened_ms` bigint(20) NOT NULL,
  `closed_ms` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `sms_total` (
  `campaign` varchar(100) NOT NULL,
  `state` varchar(12) NOT NULL,
  `reason` varchar(120) NOT NULL DEFAULT '',
  `messages` bigint(20) NOT NULL DEFAULT 0,
  `segments` bigint(20) NOT NULL DEFAULT 0,
  `cost` bigint(20) NOT NULL DEFAULT 0,
  `first_id` bigint(20) NOT NULL DEFAULT 0,
  `last_id` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`campaign`,`state`,`reason`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `sms` (`id`, `phone`, `content`, `campaign`, `priority`, `send_at`, `expires_at`, `sender`, `ref`, `timezone`, `lane`, `nonce`, `segments`, `attempts`, `created_at`, `created_ms`, `start_ms`, `due_ms`, `expires_ms`, `failed_ms`, `fingerprint`, `doubt`, `parts`, `provider`, `error`, `claim`) VALUES (9,'+12025550008','text 8','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,7692028537741641631,1,0,'2027-01-03 02:43:48.107',1798944228104,1798944228104,1798944228104,0,0,9,0,NULL,'','',0),
(10,'+12025550009','text 9','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,3456171723042689553,1,0,'2027-01-03 02:43:48.107',1798944228104,1798944228104,1798944228104,0,0,10,0,NULL,'','',0),
(11,'+12025550010','text 10','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,2041971165007113806,1,0,'2027-01-03 02:43:48.107',1798944228104,1798944228104,1798944228104,0,0,11,0,NULL,'','',0),
(12,'+12025550011','text 11','c',0,NULL,NULL,NULL,NULL,NULL,8597652290235755041,1479840684021992070,1,0,'2027-01-03 02:43:48.107',1798944228104,1798944228104,1798944228104,0,0,12,0,NULL,'','',0),
(13,'+12025550143','您好 😀 it\'s ready','orders',0,NULL,NULL,'Acme','A17',NULL,3710041325521102957,1745332307411889754,1,0,'2027-01-03 02:43:48.131',1798944228131,1798944228131,1798944228131,0,0,0,0,NULL,'','',0),
(14,'(202) 555-0144','not checked yet','default',0,NULL,NULL,NULL,NULL,NULL,0,0,0,0,'2027-01-03 02:43:48.135',0,0,0,0,0,0,0,NULL,'','',0);
INSERT INTO `sms_campaign` (`name`, `priority`, `paused`, `hours`, `ttl_ms`, `budget`, `essential`, `redact`, `created_ms`, `cancelled_ms`, `running`, `turn`) VALUES ('c',3,'','Mon-Fri 09:00-20:00',0,250000000,0,0,1798944228108,0,0,3),
('orders',0,'','',0,0,0,0,1798944228131,0,0,21);
INSERT INTO `sms_claim` (`token`, `lane`, `campaign`, `provider`, `packed`) VALUES (7206229616812359689,8597652290235755041,'c','main',0x12908CF496DB68D00F);
INSERT INTO `sms_daemon` (`id`, `lease_ms`, `report`) VALUES (1677831080,1798944288130,'{\"host\":\"\",\"pid\":0,\"started\":null,\"seen\":null}');
INSERT INTO `sms_event` (`id`, `hook`, `nonce`, `phone`, `payload`, `attempts`, `created_ms`, `due_ms`) VALUES (1,'shop',4792839606184213877,'+12025550003','{\"type\":\"message.failed\",\"timestamp\":\"2027-01-03T02:43:48.120Z\",\"data\":{\"id\":4,\"ref\":\"\",\"campaign\":\"c\",\"phone\":\"+12025550003\",\"state\":\"failed\",\"provider\":\"main\",\"provider_id\":\"p4\",\"error\":\"\"}}',0,1798944228120,1798944228120);
INSERT INTO `sms_fingerprint` (`import_id`, `turn`, `packed`) VALUES (1,2,0x0100000000000000020000000000000003000000000000000400000000000000050000000000000006000000000000000700000000000000080000000000000009000000000000000A000000000000000B000000000000000C00000000000000);
INSERT INTO `sms_hold` (`provider`, `scope`, `subject`, `cause`, `reason`, `since_ms`, `seen_ms`, `until_ms`, `strikes`) VALUES ('backup','','','account','HTTP 401',1798944228134,1798944228134,1798944228134,0);
INSERT INTO `sms_import` (`id`, `state`, `began_ms`, `lease_ms`, `first_id`, `last_id`) VALUES (1,'ready',1798944228104,1798944234108,1,12);
INSERT INTO `sms_lane` (`id`, `campaign`, `import_id`, `hidden`, `head_due`, `head_id`, `expires_ms`, `turn`, `lane_key`) VALUES (3710041325521102957,'orders',0,0,1798944228131,13,4611686018427387904,21,'{\"campaign\":\"orders\",\"country\":\"US\",\"zones\":\"America/New_York\",\"sender\":\"Acme\"}'),
(8597652290235755041,'c',1,0,1798944228104,10,4611686018427387904,20,'{\"campaign\":\"c\",\"country\":\"US\",\"zones\":\"America/New_York\",\"import\":1}');
INSERT INTO `sms_log` (`id`, `nonce`, `shelf`, `state`, `campaign`, `phone`, `provider`, `provider_id`, `priority`, `sender`, `ref`, `timezone`, `attempts`, `segments`, `cost`, `reason`, `error`, `import_id`, `fingerprint`, `doubt`, `parts`, `claim`, `created_ms`, `start_ms`, `expires_ms`, `finished_ms`, `receipt_ms`, `content`) VALUES (1,8448024417914909063,0,'sent','c','+12025550000','main','a',0,'','','',0,1,1000,'','',1,1,0,'b',0,1798944228104,1798944228104,0,1798944228112,1798944228132,'text 0'),
(2,1235959902660498655,0,'delivered','c','+12025550001','main','p2',0,'','','',0,1,1000,'','',1,2,0,NULL,0,1798944228104,1798944228104,0,1798944228115,0,'text 1'),
(3,6146268802513808199,0,'undelivered','c','+12025550002','main','p3',0,'','','',0,1,1000,'','',1,3,0,NULL,0,1798944228104,1798944228104,0,1798944228118,0,'text 2'),
(4,5559408354781673533,0,'failed','c','+12025550003','main','p4',0,'','','',0,1,1000,'','',1,4,0,NULL,0,1798944228104,1798944228104,0,1798944228120,0,'text 3'),
(5,5029676470720486130,0,'unknown','c','+12025550004','main','p5',0,'','','',0,1,1000,'','',1,5,0,NULL,0,1798944228104,1798944228104,0,1798944228122,0,'text 4'),
(6,8803513816805421501,0,'expired','c','+12025550005','main','p6',0,'','','',0,1,1000,'','',1,6,0,NULL,0,1798944228104,1798944228104,0,1798944228124,0,'text 5'),
(7,3175508446795827199,0,'suppressed','c','+12025550006','main','p7',0,'','','',0,1,1000,'','',1,7,0,NULL,0,1798944228104,1798944228104,0,1798944228126,0,'text 6'),
(8,551961808902295328,0,'cancelled','c','+12025550007','main','p8',0,'','','',0,1,1000,'','',1,8,0,NULL,0,1798944228104,1798944228104,0,1798944228128,0,'text 7');
INSERT INTO `sms_meta` (`id`, `version`, `turn`, `logged`, `adopted`) VALUES (1,1,23,8,0);
INSERT INTO `sms_optout` (`phone`, `source`, `created_ms`) VALUES ('+12025550199','reply',1798944228132);
INSERT INTO `sms_part` (`shelf`, `provider_id`, `id`, `nonce`) VALUES (0,'a',1,8448024417914909063),
(0,'b',1,8448024417914909063);
INSERT INTO `sms_provider` (`name`, `slot_ns`, `slot_segments`, `accepted_ms`, `failed_ms`) VALUES ('main',0,0,1798944228134,0);
INSERT INTO `sms_receipt` (`id`, `provider`, `provider_id`, `message_id`, `nonce`, `state`, `reason`, `fault`, `shelf`, `arrived_ms`, `due_ms`) VALUES (1,'main','p10',0,0,'delivered','','',0,1798944228132,1798944228133);
INSERT INTO `sms_reply` (`id`, `provider`, `provider_id`, `phone`, `recipient`, `content`, `intent`, `received_ms`) VALUES (1,'main','','+12025550199','','STOP','stop',1798944228132);
INSERT INTO `sms_request` (`name`, `digest`, `ids`, `keep_ms`) VALUES ('bed869e4a32dac5e4b283cc44f61068ce5fe425be7280bca3feed8b4a44f4c03','d','[13]',1799030628131);
INSERT INTO `sms_shelf` (`id`, `opened_ms`, `closed_ms`) VALUES (0,1798944228112,1798944228128);
INSERT INTO `sms_total` (`campaign`, `state`, `reason`, `messages`, `segments`, `cost`, `first_id`, `last_id`) VALUES ('c','cancelled','',1,1,1000,8,8),
('c','delivered','',1,1,1000,2,2),
('c','expired','',1,1,1000,6,6),
('c','failed','',1,1,1000,4,4),
('c','sent','',1,1,1000,1,1),
('c','suppressed','',1,1,1000,7,7),
('c','undelivered','',1,1,1000,3,3),
('c','unknown','',1,1,1000,5,5);
