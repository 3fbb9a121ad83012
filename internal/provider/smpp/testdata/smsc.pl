# An SMSC on Net::SMPP, for one connection. It prints its port, then a line of
# JSON for each bind and submit as Net::SMPP and Encode read them. It answers
# with ids in hex, and sends receipts with ids in decimal.
use strict;
use warnings;
use Encode qw(decode encode);
use JSON::PP;
use Net::SMPP;

$| = 1;
my $json = JSON::PP->new->utf8->canonical;
my $listener = Net::SMPP->new_listen('127.0.0.1', port => 0, timeout => 60, async => 1) or die "listen: $!";
print $listener->sockport, "\n";
my $smpp = $listener->accept or die "accept: $!";
my $id = 0xA0;
my %person = (source_addr_ton => 1, source_addr_npi => 1, source_addr => '447700900123', destination_addr => '36180', async => 1);

sub report {
    my ($pdu, @names) = @_;
    print $json->encode({ map { $_ => "$pdu->{$_}" } grep { defined $pdu->{$_} } @names }), "\n";
}

while (my $pdu = $smpp->read_pdu) {
    if ($pdu->{cmd} == Net::SMPP::CMD_bind_transceiver) {
        report($pdu, qw(system_id password system_type interface_version));
        $smpp->bind_transceiver_resp(seq => $pdu->{seq}, system_id => 'perl');
        $smpp->deliver_sm(%person, short_message => encode('gsm0338', "STOP \@\x{20AC}"));
        $smpp->data_sm(%person, data_coding => 8, message_payload => encode('UTF-16BE', "\x{9000}\x{8BA2}"));
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_submit_sm) {
        my $octets = $pdu->{message_payload} // $pdu->{short_message};
        $pdu->{header} = unpack 'H*', substr($octets, 0, 1 + ord $octets, '') if $pdu->{esm_class} & 0x40;
        $pdu->{text} = decode($pdu->{data_coding} == 8 ? 'UTF-16BE' : 'gsm0338', $octets);
        $pdu->{from} = join '/', @$pdu{qw(source_addr_ton source_addr_npi source_addr)};
        $pdu->{to} = join '/', @$pdu{qw(dest_addr_ton dest_addr_npi destination_addr)};
        report($pdu, qw(from to header text validity_period registered_delivery));
        $smpp->submit_sm_resp(seq => $pdu->{seq}, message_id => sprintf('%08X', ++$id));
        $smpp->deliver_sm(%person, esm_class => 4, short_message => sprintf(
            'id:%010d sub:001 dlvrd:001 submit date:2601011200 done date:2601011200 stat:DELIVRD err:000 Text:', $id));
    } elsif ($pdu->{cmd} == Net::SMPP::CMD_unbind) {
        $smpp->unbind_resp(seq => $pdu->{seq});
        last;
    }
}
